// sound TONE.mfv: pulls a clip's sound and checks the samples.
//
// The clip is 0.8 s of 0.5 sin(2 pi n / 126), in mono at 44.1 kHz, and fits its loop.

#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <unistd.h>

#include "testing.h"

enum { PERIOD = 126, BLOCK = 4 * PERIOD };

// These replace the C library's, to count what a thread asks of the heap.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);
static _Thread_local volatile int heap_calls;
void *malloc(size_t size) { return heap_calls++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return heap_calls++, __libc_calloc(count, size); }
void *realloc(void *block, size_t size) { return heap_calls++, __libc_realloc(block, size); }
void free(void *block) { heap_calls++, __libc_free(block); }

static MfvPlayer player;
static MfvSound sound;
static float block[BLOCK][3];

static void pull(void) {
  usleep(1000000 * BLOCK / 44100 - 1000);
  render(player);
  int before = heap_calls;
  OK(mfv_sound_pull(sound, *block, 3 * BLOCK, 44100, 3, 0.03));
  REQUIRE(heap_calls == before);
}

static int holds_tone(double level, int phase) {
  for (int at = 0; at < BLOCK; at++) {
    double wanted = level * sin(2 * M_PI * (at + phase) / PERIOD);
    if (fabs(block[at][0] - wanted) > 0.02 * level || block[at][1] != block[at][0] || block[at][2] != 0) return 0;
  }
  return 1;
}

// A busy machine leaves gaps in the pulling, and after each the tone goes on from another place.
static int pulls_tone(double level) {
  pull();
  for (int phase = 0; phase < PERIOD; phase++) {
    if (holds_tone(level, phase)) return 1;
  }
  return 0;
}

// One sample early or late would be off by more than `holds_tone` allows.
static int starts_on_its_first_sample(void) {
  OK(mfv_player_pause(player));
  show(player, FRAME(0));
  EVENTUALLY(pulls_tone(0));
  OK(mfv_player_play(player));
  EVENTUALLY(!pulls_tone(0));
  return holds_tone(0.5, 0);
}

static void *fail_to_pull(void *unused) {
  REQUIRE(mfv_sound_pull(player, *block, BLOCK, 44100, 1, 0) == MFV_STATUS_INVALID_HANDLE);
  REQUIRE(mfv_sound_pull(sound, NULL, BLOCK, 44100, 1, 0) == MFV_STATUS_INVALID_ARGUMENT);
  REQUIRE(heap_calls == 0);
  REQUIRE(mfv_player_play(sound) == MFV_STATUS_INVALID_HANDLE && heap_calls > 0);
  return unused;
}

// The byte is in one of the last packets of sound.
static MfvInput damaged(const char *path) {
  static uint8_t bytes[1 << 18];
  FILE *file = fopen(path, "rb");
  size_t length = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  bytes[length - 700] ^= 0xFF;
  MfvInput input;
  OK(mfv_input_copy_bytes(bytes, length, &input));
  return input;
}

int main(int count, char **arguments) {
  REQUIRE(count == 2);
  MfvRuntime runtime;
  MfvInput input;
  OK(mfv_runtime_create(&SIZED(MfvBudget), &runtime));
  OK(mfv_player_create_cpu(runtime, &SIZED(MfvPlayerOptions, .stall_milliseconds = 120000), &player));
  OK(mfv_sound_create(player, &sound));
  REQUIRE(pulls_tone(0));
  OK(mfv_input_from_path(arguments[1], &input));
  OK(mfv_player_open(player, input));
  OK(mfv_player_set_loop(player, FRAME(0), &SIZED(MfvPosition, .kind = MFV_POSITION_KIND_END)));
  EVENTUALLY(starts_on_its_first_sample());

  MfvClipFacts clip = SIZED(MfvClipFacts);
  MfvStatistics statistics = SIZED(MfvStatistics);
  OK(mfv_player_clip(player, &clip));
  OK(mfv_player_statistics(player, &statistics));
  REQUIRE(clip.sound_sample_rate == 44100 && clip.sound_channels == 1);
  REQUIRE(statistics.sound_bytes > 0 && statistics.sound_bytes < statistics.bytes);

  OK(mfv_player_set_volume(player, 0.5));
  EVENTUALLY(pulls_tone(0.25));
  OK(mfv_player_set_muted(player, 1));
  EVENTUALLY(pulls_tone(0));
  OK(mfv_player_set_muted(player, 0));
  EVENTUALLY(pulls_tone(0.25));

  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, fail_to_pull, NULL) == 0 && pthread_join(thread, NULL) == 0);

  MfvSound newer;
  OK(mfv_sound_create(player, &newer));
  EVENTUALLY(pulls_tone(0));
  OK(mfv_sound_destroy(sound));
  sound = newer;
  EVENTUALLY(pulls_tone(0.25));

  OK(mfv_player_open(player, damaged(arguments[1])));
  OK(mfv_player_play(player));
  MfvEvent event = SIZED(MfvEvent);
  EVENTUALLY((pull(), next_event(player, &event) == MFV_EVENT_KIND_SOUND_FAILED));
  REQUIRE(event.status == MFV_STATUS_DAMAGED_SOUND && *event.text);
  await(player, MFV_EVENT_KIND_LOOPED);
  return 0;
}
