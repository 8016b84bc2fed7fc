// misuse NUMBERED.mfv TONE.mfv: every function is called wrongly, and then rightly.
//
// It prints each function with each error that it gave, for check.sh to set against the header.

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "headless.h"
#include "testing.h"

#define FAILS(status, call)                                                  \
  do {                                                                       \
    REQUIRE((call) == MFV_STATUS_##status && *mfv_last_error());             \
    printf("%.*s %s\n", (int)strcspn(#call, "("), #call, #status);           \
  } while (0)
#define BAD_HANDLE(call) FAILS(INVALID_HANDLE, call)
#define BAD_ARGUMENT(call) FAILS(INVALID_ARGUMENT, call)
// `call` takes a struct through `it`: null, with no size, too short, and with a wild size.
#define BAD_STRUCT(type, call)                                               \
  for (int way = 0; way < 4; way++) {                                        \
    const uint32_t sizes[] = {0, 0, sizeof(type) - 1, 0xCCCCCCCC};           \
    type *it = way ? &(type){.size = sizes[way]} : NULL;                     \
    BAD_ARGUMENT(call);                                                      \
  }

static const MfvPlayerOptions options = {.size = sizeof options, .stall_milliseconds = 120000};
static const MfvPosition end = {.size = sizeof end, .kind = MFV_POSITION_KIND_END};
static const char *path;
static MfvRuntime runtime;
static MfvInput input;
static uint32_t made;
static uint64_t seek;

static MfvPlayer new_player(void) {
  MfvPlayer player;
  OK(mfv_player_create_cpu(runtime, &options, &player));
  return player;
}

static MfvState state(MfvPlayer player) {
  MfvProgress progress = SIZED(MfvProgress);
  render(player);
  OK(mfv_player_progress(player, &progress));
  return progress.state;
}

// The clip's top quarter holds the frame's number, in eight bars.
static uint32_t number_in(MfvImage image) {
  uint32_t number = 0;
  const uint8_t *row = image.pixels + image.height / 8 * image.width * 4;
  for (int bit = 0; bit < 8; bit++) number |= (row[image.width * (2 * bit + 1) / 16 * 4] > 128) << bit;
  return number;
}

static void not_a_player(uint32_t it) {
  BAD_HANDLE(mfv_player_open(it, input));
  BAD_HANDLE(mfv_player_queue(it, input));
  BAD_HANDLE(mfv_player_clear_queue(it));
  BAD_HANDLE(mfv_player_prepare(it));
  BAD_HANDLE(mfv_player_play(it));
  BAD_HANDLE(mfv_player_pause(it));
  BAD_HANDLE(mfv_player_stop(it));
  BAD_HANDLE(mfv_player_seek(it, &end, &seek));
  BAD_HANDLE(mfv_player_follow(it, &end));
  BAD_HANDLE(mfv_player_set_speed(it, 1));
  BAD_HANDLE(mfv_player_set_loop(it, FRAME(0), &end));
  BAD_HANDLE(mfv_player_clear_loop(it));
  BAD_HANDLE(mfv_player_close(it));
  BAD_HANDLE(mfv_player_suspend(it));
  BAD_HANDLE(mfv_player_resume(it));
  BAD_HANDLE(mfv_player_reset(it));
  BAD_HANDLE(mfv_player_render(it, &SIZED(MfvImage)));
  BAD_HANDLE(mfv_player_poll_event(it, &SIZED(MfvEvent)));
  BAD_HANDLE(mfv_player_progress(it, &SIZED(MfvProgress)));
  BAD_HANDLE(mfv_player_time(it, &SIZED(MfvTime)));
  BAD_HANDLE(mfv_player_clip(it, &SIZED(MfvClipFacts)));
  BAD_HANDLE(mfv_player_marker(it, 0, &SIZED(MfvMarkerFacts)));
  BAD_HANDLE(mfv_player_statistics(it, &SIZED(MfvStatistics)));
  BAD_HANDLE(mfv_player_set_volume(it, 1));
  BAD_HANDLE(mfv_player_set_muted(it, 1));
  BAD_HANDLE(mfv_sound_create(it, &made));
  BAD_HANDLE(mfv_player_destroy(it));
}

static void wrong_handles(MfvRenderer renderer) {
  // Each is destroyed once here, so the loop destroys it a second time.
  uint32_t wrong[6] = {0, 0xFFFFFFFF, new_player()};
  OK(mfv_runtime_create(&SIZED(MfvBudget), &wrong[3]));
  OK(mfv_input_from_path(path, &wrong[4]));
  OK(mfv_renderer_create_opengl(find_function, NULL, &wrong[5]));
  OK(mfv_runtime_destroy(wrong[3]));
  OK(mfv_input_destroy(wrong[4]));
  OK(mfv_renderer_destroy(wrong[5]));
  OK(mfv_player_destroy(wrong[2]));
  MfvPlayer player = new_player();  // It takes the place of the last one.

  for (int at = 0; at < 7; at++) {
    uint32_t it = at < 6 ? wrong[at] : player;
    not_a_player(at < 6 ? it : runtime);
    BAD_HANDLE(mfv_runtime_usage(it, &SIZED(MfvBudget)));
    BAD_HANDLE(mfv_runtime_wait_for_retirement(it, 0));
    BAD_HANDLE(mfv_runtime_set_decoder_guard(it, 0));
    BAD_HANDLE(mfv_runtime_decoder_verdicts(it, &(const char *){NULL}));
    BAD_HANDLE(mfv_runtime_restore_decoder_verdicts(it, ""));
    BAD_HANDLE(mfv_runtime_destroy(it));
    BAD_HANDLE(mfv_input_destroy(it));
    BAD_HANDLE(mfv_renderer_maintain(it));
    BAD_HANDLE(mfv_renderer_destroy(it));
    BAD_HANDLE(mfv_player_open(player, it));
    BAD_HANDLE(mfv_player_queue(player, it));
    made = 7;
    BAD_HANDLE(mfv_player_create_cpu(it, &options, &made));
    BAD_HANDLE(mfv_player_create_gpu(it, renderer, &options, &made));
    BAD_HANDLE(mfv_player_create_gpu(runtime, it, &options, &made));
    REQUIRE(made == 0);
  }
  OK(mfv_player_destroy(player));
}

static void wrong_arguments(MfvRenderer renderer) {
  void *some = &made;
  BAD_STRUCT(MfvBudget, mfv_runtime_create(it, &made));
  BAD_STRUCT(MfvBudget, mfv_runtime_usage(runtime, it));
  BAD_ARGUMENT(mfv_runtime_create(&SIZED(MfvBudget), NULL));
  BAD_ARGUMENT(mfv_runtime_decoder_verdicts(runtime, NULL));
  BAD_ARGUMENT(mfv_runtime_restore_decoder_verdicts(runtime, NULL));
  BAD_ARGUMENT(mfv_input_from_path(NULL, &made));
  BAD_ARGUMENT(mfv_input_from_path(path, NULL));
  BAD_ARGUMENT(mfv_input_from_descriptor(0, 0, 1, NULL));
  FAILS(IO, mfv_input_from_descriptor(-1, 0, 1, &made));
  FAILS(IO, mfv_input_from_descriptor(900, 0, 1, &made));
  BAD_ARGUMENT(mfv_input_copy_bytes(NULL, 1, &made));
  BAD_ARGUMENT(mfv_input_copy_bytes(some, (size_t)-1, &made));
  BAD_ARGUMENT(mfv_input_copy_bytes(some, 1, NULL));
  BAD_ARGUMENT(mfv_input_borrow_bytes(NULL, 1, &made));
  BAD_ARGUMENT(mfv_input_borrow_bytes(some, 1, NULL));
  BAD_ARGUMENT(mfv_renderer_create_opengl(NULL, NULL, &made));
  BAD_ARGUMENT(mfv_renderer_create_opengl(find_function, NULL, NULL));
  BAD_STRUCT(MfvVulkanDevice, mfv_renderer_create_vulkan(it, &made));
  BAD_ARGUMENT(mfv_renderer_create_vulkan(&SIZED(MfvVulkanDevice), &made));
  BAD_STRUCT(MfvVulkanDevice, mfv_vulkan_video_offered(it, &SIZED(MfvVulkanVideo)));
  BAD_STRUCT(MfvVulkanVideo, mfv_vulkan_video_offered(&SIZED(MfvVulkanDevice), it));
  BAD_ARGUMENT(mfv_vulkan_video_offered(&SIZED(MfvVulkanDevice), &SIZED(MfvVulkanVideo)));
  BAD_STRUCT(MfvVulkanDevice, mfv_renderer_create_vulkan_video(it, &SIZED(MfvVulkanVideo), &made));
  BAD_STRUCT(MfvVulkanVideo, mfv_renderer_create_vulkan_video(&SIZED(MfvVulkanDevice), it, &made));
  BAD_ARGUMENT(mfv_vulkan_video_while_paused(NULL, some));
  BAD_ARGUMENT(mfv_renderer_create_d3d11(NULL, &made));
  BAD_ARGUMENT(mfv_renderer_create_d3d12(some, NULL, &made));
  BAD_ARGUMENT(mfv_renderer_create_metal(NULL, &made));
  FAILS(UNSUPPORTED, mfv_renderer_create_d3d11(some, &made));
  FAILS(UNSUPPORTED, mfv_renderer_create_d3d12(some, some, &made));
  FAILS(UNSUPPORTED, mfv_renderer_create_metal(some, &made));
  BAD_STRUCT(MfvPlayerOptions, mfv_player_create_cpu(runtime, it, &made));
  BAD_STRUCT(MfvPlayerOptions, mfv_player_create_gpu(runtime, renderer, it, &made));
  BAD_ARGUMENT(mfv_player_create_cpu(runtime, &options, NULL));
  BAD_ARGUMENT(mfv_player_create_gpu(runtime, renderer, &options, NULL));
  BAD_ARGUMENT(mfv_player_create_cpu(runtime, &SIZED(MfvPlayerOptions, .blending = 9), &made));
  BAD_ARGUMENT(mfv_player_create_cpu(runtime, &SIZED(MfvPlayerOptions, .decoder = 9), &made));

  MfvPlayer player = new_player();
  OK(mfv_player_open(player, input));
  BAD_STRUCT(MfvPosition, mfv_player_seek(player, it, &seek));
  BAD_STRUCT(MfvPosition, mfv_player_follow(player, it));
  BAD_STRUCT(MfvPosition, mfv_player_set_loop(player, it, &end));
  BAD_STRUCT(MfvPosition, mfv_player_set_loop(player, FRAME(0), it));
  BAD_STRUCT(MfvImage, mfv_player_render(player, it));
  BAD_STRUCT(MfvEvent, mfv_player_poll_event(player, it));
  BAD_STRUCT(MfvProgress, mfv_player_progress(player, it));
  BAD_STRUCT(MfvTime, mfv_player_time(player, it));
  BAD_STRUCT(MfvClipFacts, mfv_player_clip(player, it));
  BAD_STRUCT(MfvMarkerFacts, mfv_player_marker(player, 0, it));
  BAD_STRUCT(MfvStatistics, mfv_player_statistics(player, it));
  BAD_ARGUMENT(mfv_player_seek(player, &end, NULL));
  BAD_ARGUMENT(mfv_player_set_speed(player, NAN));
  const MfvPosition nowhere[] = {
      SIZED(MfvPosition, .kind = 9),
      SIZED(MfvPosition, .kind = MFV_POSITION_KIND_TIME, .seconds = -1),
      SIZED(MfvPosition, .kind = MFV_POSITION_KIND_TIME, .seconds = NAN),
      SIZED(MfvPosition, .kind = MFV_POSITION_KIND_TIME, .seconds = INFINITY),
      SIZED(MfvPosition, .kind = MFV_POSITION_KIND_MARKER),
      SIZED(MfvPosition, .kind = MFV_POSITION_KIND_MARKER, .marker = "\xff"),
  };
  for (int at = 0; at < 6; at++) BAD_ARGUMENT(mfv_player_seek(player, &nowhere[at], &seek));
  await(player, MFV_EVENT_KIND_FIRST_FRAME);
  FAILS(NO_SUCH_MARKER, mfv_player_marker(player, 3, &SIZED(MfvMarkerFacts)));
  OK(mfv_player_seek(player, FRAME(250), &seek));
  REQUIRE(await(player, MFV_EVENT_KIND_SEEK_FAILED).status == MFV_STATUS_NO_SUCH_FRAME);
  OK(mfv_player_set_loop(player, FRAME(5), FRAME(5)));
  REQUIRE(await(player, MFV_EVENT_KIND_REFUSED).status == MFV_STATUS_EMPTY_LOOP);
  OK(mfv_player_destroy(player));

  REQUIRE(!strcmp(mfv_status_message(-1), mfv_status_message(1000)));
  REQUIRE(!strcmp(mfv_status_message(MFV_STATUS_NOT_OPEN), "no clip is open"));
}

static void a_newer_header(void) {
  struct { MfvBudget budget; uint64_t later; } newer = {{.size = sizeof newer}, 1};
  FAILS(UNSUPPORTED, mfv_runtime_create(&newer.budget, &made));
  OK(mfv_runtime_usage(runtime, &newer.budget));
  REQUIRE(newer.budget.size == sizeof newer && newer.later == 0);
  OK(mfv_runtime_create(&newer.budget, &made));
  OK(mfv_runtime_destroy(made));
}

static void wrong_order(MfvRenderer renderer) {
  MfvPlayer player = new_player(), other;
  for (int lap = 0; lap < 2; lap++) {
    FAILS(NOT_OPEN, mfv_player_prepare(player));
    FAILS(NOT_OPEN, mfv_player_play(player));
    FAILS(NOT_OPEN, mfv_player_pause(player));
    FAILS(NOT_OPEN, mfv_player_stop(player));
    FAILS(NOT_OPEN, mfv_player_seek(player, &end, &seek));
    FAILS(NOT_OPEN, mfv_player_follow(player, &end));
    FAILS(NOT_OPEN, mfv_player_time(player, &SIZED(MfvTime)));
    FAILS(NOT_OPEN, mfv_player_clip(player, &SIZED(MfvClipFacts)));
    FAILS(NOT_OPEN, mfv_player_marker(player, 0, &SIZED(MfvMarkerFacts)));
    REQUIRE(render(player).frame == MFV_NO_FRAME);
    OK(mfv_player_open(player, input));
    OK(mfv_player_reset(player));
  }
  OK(mfv_player_destroy(player));

  // The runtime and then the renderer go before their players.
  OK(mfv_runtime_create(&SIZED(MfvBudget, .sessions = 1), &made));
  OK(mfv_player_create_gpu(made, renderer, &options, &player));
  OK(mfv_player_create_cpu(made, &options, &other));
  OK(mfv_runtime_destroy(made));
  OK(mfv_player_open(player, input));
  FAILS(OVER_BUDGET, mfv_player_open(other, input));
  REQUIRE(glIsTexture((GLuint)show(player, FRAME(3)).texture));
  OK(mfv_renderer_maintain(renderer));
  OK(mfv_renderer_destroy(renderer));
  REQUIRE(await(player, MFV_EVENT_KIND_FAULT).status == MFV_STATUS_DEVICE_LOST);
  REQUIRE(render(player).frame == MFV_NO_FRAME);
  OK(mfv_player_destroy(player));
  OK(mfv_player_destroy(other));
}

static void inputs(void) {
  enum { BEFORE = 100, ROOM = 1 << 16 };
  char *bytes = calloc(ROOM, 1);
  FILE *clip = fopen(path, "rb"), *pack = tmpfile();
  size_t length = fread(bytes + BEFORE, 1, ROOM - BEFORE, clip);
  REQUIRE(fwrite(bytes, 1, ROOM, pack) == ROOM);
  MfvInput packed, copied, borrowed, cut, missing;
  OK(mfv_input_from_descriptor(fileno(pack), BEFORE, length, &packed));
  OK(mfv_input_copy_bytes(bytes + BEFORE, length, &copied));
  OK(mfv_input_borrow_bytes(bytes + BEFORE, length, &borrowed));
  OK(mfv_input_copy_bytes(bytes, length, &cut));
  OK(mfv_input_from_path("no such clip.mfv", &missing));
  fclose(clip);
  fclose(pack);

  MfvPlayer player = new_player();
  OK(mfv_player_open(player, cut));
  REQUIRE(await(player, MFV_EVENT_KIND_FAULT).status == MFV_STATUS_FORMAT);
  OK(mfv_player_open(player, missing));
  // A host that does not render hears of it too.
  MfvProgress progress = SIZED(MfvProgress);
  EVENTUALLY(mfv_player_progress(player, &progress) == MFV_STATUS_OK && progress.state == MFV_STATE_FAULTED);
  REQUIRE(await(player, MFV_EVENT_KIND_FAULT).status == MFV_STATUS_IO);
  const MfvInput good[] = {packed, copied, borrowed};
  for (uint32_t at = 0; at < 3; at++) {
    OK(mfv_player_open(player, good[at]));
    if (good[at] != borrowed) OK(mfv_input_destroy(good[at]));
    REQUIRE(number_in(show(player, FRAME(61 + at))) == 61 + at);
  }
  FAILS(TIMED_OUT, mfv_runtime_wait_for_retirement(runtime, 1));
  FAILS(IN_USE, mfv_input_destroy(borrowed));
  OK(mfv_player_play(player));
  OK(mfv_player_destroy(player));
  EVENTUALLY(mfv_input_destroy(borrowed) == MFV_STATUS_OK);
  free(bytes);
  OK(mfv_input_destroy(cut));
  OK(mfv_input_destroy(missing));
}

// A program that was built before these structs had their fields for sound.
static void an_older_header(void) {
  MfvPlayer player = new_player();
  OK(mfv_player_open(player, input));
  show(player, FRAME(3));
  // Each is alone in its block, so Valgrind sees a write past its end.
  uint32_t *clip = malloc(32), *statistics = malloc(64);
  *clip = 32;
  *statistics = 64;
  OK(mfv_player_clip(player, (MfvClipFacts *)clip));
  OK(mfv_player_statistics(player, (MfvStatistics *)statistics));
  REQUIRE(clip[0] == 32 && clip[1] == 96 && clip[7] == 3 && statistics[0] == 64 && statistics[4] > 0);
  free(clip);
  free(statistics);
  OK(mfv_player_destroy(player));
}

static void wrong_sounds(void) {
  MfvPlayer player = new_player();
  MfvSound gone, sound;
  OK(mfv_sound_create(player, &gone));
  OK(mfv_sound_destroy(gone));
  OK(mfv_sound_create(player, &sound));  // It takes the place of the last one.
  float samples[6];
  const uint32_t wrong[] = {0, 0xFFFFFFFF, gone, player, runtime};
  for (int at = 0; at < 5; at++) {
    BAD_HANDLE(mfv_sound_destroy(wrong[at]));
    samples[5] = 1;
    BAD_HANDLE(mfv_sound_pull(wrong[at], samples, 6, 48000, 2, 0));
    REQUIRE(samples[5] == 0);
  }
  not_a_player(sound);
  BAD_ARGUMENT(mfv_sound_create(player, NULL));
  BAD_ARGUMENT(mfv_sound_pull(sound, NULL, 6, 48000, 2, 0));
  BAD_ARGUMENT(mfv_sound_pull(sound, samples, 5, 48000, 2, 0));
  BAD_ARGUMENT(mfv_sound_pull(sound, samples, 6, 48, 2, 0));
  BAD_ARGUMENT(mfv_sound_pull(sound, samples, 6, 48000, 0, 0));
  BAD_ARGUMENT(mfv_sound_pull(sound, samples, 6, 48000, 0x10002, 0));
  const float no_amounts[] = {-1, NAN, INFINITY};
  for (int at = 0; at < 3; at++) {
    BAD_ARGUMENT(mfv_sound_pull(sound, samples, 6, 48000, 2, no_amounts[at]));
    BAD_ARGUMENT(mfv_player_set_volume(player, no_amounts[at]));
  }
  BAD_ARGUMENT(mfv_player_set_volume(player, 17));
  OK(mfv_sound_pull(sound, samples, 0, 48000, 2, 0));
  OK(mfv_player_destroy(player));
  OK(mfv_sound_pull(sound, samples, 6, 48000, 2, 1e18));
  OK(mfv_sound_destroy(sound));
}

typedef struct { MfvSound sound; _Atomic int has_heard; } Listener;

static void *pull_until_gone(void *argument) {
  Listener *listener = argument;
  float samples[441];
  MfvStatus status;
  while ((status = mfv_sound_pull(listener->sound, samples, 441, 44100, 1, 0.02)) == MFV_STATUS_OK) {
    if (samples[440] != 0) listener->has_heard = 1;
    // Once it has heard the clip, it is nearly always inside a pull.
    if (!listener->has_heard) usleep(10000);
  }
  REQUIRE(status == MFV_STATUS_INVALID_HANDLE);
  return NULL;
}

static void destroying_while_another_thread_pulls(const char *tone) {
  MfvInput with_sound;
  OK(mfv_input_from_path(tone, &with_sound));
  for (int lap = 0; lap < 6; lap++) {
    pthread_t thread;
    Listener listener = {0};
    MfvPlayer player = new_player();
    OK(mfv_sound_create(player, &listener.sound));
    REQUIRE(pthread_create(&thread, NULL, pull_until_gone, &listener) == 0);
    OK(mfv_player_open(player, with_sound));
    OK(mfv_player_set_loop(player, FRAME(0), &end));
    OK(mfv_player_play(player));
    EVENTUALLY((render(player), listener.has_heard));
    if (lap % 2) OK(mfv_player_destroy(player));
    OK(mfv_sound_destroy(listener.sound));
    if (lap % 2 == 0) OK(mfv_player_destroy(player));
    pthread_join(thread, NULL);
    OK(mfv_runtime_wait_for_retirement(runtime, 120000));
  }
  OK(mfv_input_destroy(with_sound));
}

static void right_use(void) {
  MfvPlayer player = new_player();
  OK(mfv_player_queue(player, input));
  const MfvPosition hit = SIZED(MfvPosition, .kind = MFV_POSITION_KIND_MARKER, .marker = "hit");
  REQUIRE(number_in(show(player, &hit)) == 37);
  for (uint32_t frame = 1; frame < 4; frame++) {
    MfvPosition start = SIZED(MfvPosition, .kind = MFV_POSITION_KIND_TIME, .seconds = frame * 1001 / 30000.0);
    REQUIRE(number_in(show(player, &start)) == frame);
    MfvTime time = SIZED(MfvTime);
    OK(mfv_player_time(player, &time));
    REQUIRE(fabs(time.position_seconds - start.seconds) < 1e-8);
    REQUIRE(fabs(time.duration_seconds - 250 * 1001 / 30000.0) < 1e-8);
  }
  MfvClipFacts clip = SIZED(MfvClipFacts);
  MfvMarkerFacts marker = SIZED(MfvMarkerFacts);
  MfvStatistics statistics = SIZED(MfvStatistics);
  OK(mfv_player_clip(player, &clip));
  REQUIRE(clip.width == 96 && clip.height == 56 && clip.frame_count == 250 && clip.has_alpha);
  REQUIRE(clip.rate_numerator == 30000 && clip.rate_denominator == 1001 && clip.marker_count == 3);
  REQUIRE(clip.sound_sample_rate == 0 && clip.sound_channels == 0);
  OK(mfv_player_marker(player, 2, &marker));
  REQUIRE(marker.frame == 50 && !strcmp(marker.name, "outro"));
  OK(mfv_player_statistics(player, &statistics));
  REQUIRE(statistics.submitted_frames >= 4 && statistics.bytes > 0 && *statistics.decoder);

  OK(mfv_player_suspend(player));
  EVENTUALLY(state(player) == MFV_STATE_SUSPENDED);
  OK(mfv_player_resume(player));
  await(player, MFV_EVENT_KIND_FIRST_FRAME);
  REQUIRE(number_in(render(player)) == 3);
  OK(mfv_player_follow(player, FRAME(30)));
  REQUIRE(!strcmp(await(player, MFV_EVENT_KIND_MARKER).text, "loop"));
  OK(mfv_player_set_loop(player, FRAME(30), FRAME(33)));
  OK(mfv_player_play(player));
  await(player, MFV_EVENT_KIND_LOOPED);
  OK(mfv_player_clear_loop(player));
  OK(mfv_player_set_speed(player, -4));
  await(player, MFV_EVENT_KIND_ENDED);
  REQUIRE(number_in(render(player)) == 0);
  OK(mfv_player_close(player));
  EVENTUALLY(state(player) == MFV_STATE_IDLE);
  OK(mfv_player_destroy(player));
}

static void verdicts(void) {
  const char *text;
  OK(mfv_runtime_decoder_verdicts(runtime, &text));
  REQUIRE(!*text);
#define VERDICT "mfv " VERSION "\tvulkan-video\ta card\tvulkan\twrong: it is green\n"
  OK(mfv_runtime_restore_decoder_verdicts(runtime, "not \xff UTF-8\n" VERDICT));
  OK(mfv_runtime_decoder_verdicts(runtime, &text));
  REQUIRE(!strcmp(text, VERDICT));
  OK(mfv_runtime_set_decoder_guard(runtime, 0));
}

static void *render_until_gone(void *player) {
  MfvStatus status;
  EVENTUALLY((status = mfv_player_render(*(MfvPlayer *)player, &SIZED(MfvImage))) != MFV_STATUS_OK);
  REQUIRE(status == MFV_STATUS_INVALID_HANDLE);
  return NULL;
}

static void destroying_while_another_thread_renders(void) {
  for (int lap = 0; lap < 20; lap++) {
    pthread_t thread;
    MfvPlayer player = new_player();
    OK(mfv_player_open(player, input));
    OK(mfv_player_play(player));
    REQUIRE(pthread_create(&thread, NULL, render_until_gone, &player) == 0);
    usleep(lap * 500);
    OK(mfv_player_destroy(player));
    pthread_join(thread, NULL);
    OK(mfv_runtime_wait_for_retirement(runtime, 120000));
  }
}

static int entries(const char *folder) {
  int count = 0;
  DIR *listing = opendir(folder);
  while (readdir(listing)) count++;
  closedir(listing);
  return count;
}

int main(int count, char **arguments) {
  REQUIRE(count == 3 && mfv_abi_version() == MFV_ABI_VERSION && !*mfv_last_error());
  path = arguments[1];
  FAILS(GRAPHICS, mfv_renderer_create_opengl(find_function, NULL, &made));
  REQUIRE(make_context_current());
  int threads = entries("/proc/self/task"), descriptors = entries("/proc/self/fd");

  MfvRenderer renderer;
  OK(mfv_renderer_create_opengl(find_function, NULL, &renderer));
  OK(mfv_runtime_create(&SIZED(MfvBudget, .sessions = 64), &runtime));
  OK(mfv_input_from_path(path, &input));
  wrong_handles(renderer);
  wrong_arguments(renderer);
  a_newer_header();
  an_older_header();
  wrong_sounds();
  wrong_order(renderer);
  inputs();
  right_use();
  verdicts();
  destroying_while_another_thread_renders();
  destroying_while_another_thread_pulls(arguments[2]);
  OK(mfv_input_destroy(input));
  OK(mfv_runtime_destroy(runtime));
  EVENTUALLY(entries("/proc/self/task") == threads && entries("/proc/self/fd") == descriptors);
  return 0;
}
