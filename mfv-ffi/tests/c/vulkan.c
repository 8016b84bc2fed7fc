// vulkan CLIP.mfv: a host adds what the card offers to a Vulkan device of its own.
//
// Frames in order and by seeks must be the CPU's, and must be decoded in hardware exactly if it was offered.

#include <vulkan/vulkan.h>

#include "testing.h"

#define VK(call) REQUIRE((call) == VK_SUCCESS)

static VkInstance instance;
static VkPhysicalDevice card;
static VkDevice device;
static VkQueue queue;
static MfvVulkanDevice host = {.size = sizeof host};
static MfvVulkanVideo video = {.size = sizeof video};

static void choose_card(void) {
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo description = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VK(vkCreateInstance(&description, NULL, &instance));
  VkPhysicalDevice cards[16];
  VkPhysicalDeviceProperties properties;
  uint32_t count = 16;
  REQUIRE(vkEnumeratePhysicalDevices(instance, &count, cards) >= 0 && count > 0);
  for (uint32_t at = 0; at < count; at++) {
    vkGetPhysicalDeviceProperties(card = cards[at], &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) break;
  }
  printf("On %s\n", properties.deviceName);
  VkQueueFamilyProperties families[16];
  count = 16;
  vkGetPhysicalDeviceQueueFamilyProperties(card, &count, families);
  while (!(families[host.queue_family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) REQUIRE(++host.queue_family < count);
  host.get_instance_proc_addr = (const void *)vkGetInstanceProcAddr;
  host.instance = instance;
  host.physical_device = card;
}

static void open_device(void) {
  MfvStatus offer = mfv_vulkan_video_offered(&host, &video);
  REQUIRE(offer == (video.queue_count ? MFV_STATUS_OK : MFV_STATUS_UNSUPPORTED));
  if (!video.queue_count) printf("Hardware decoding is not tested: %s\n", mfv_last_error());
  static const float priorities[64];
  REQUIRE(video.queue_count <= 64);
  const VkStructureType type = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO;
  VkDeviceQueueCreateInfo queues[] = {
      {.sType = type, .queueFamilyIndex = host.queue_family, .queueCount = 1, .pQueuePriorities = priorities},
      {.sType = type, .queueFamilyIndex = video.queue_family, .queueCount = video.queue_count, .pQueuePriorities = priorities},
  };
  VkDeviceCreateInfo description = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .queueCreateInfoCount = video.queue_count ? 2 : 1,
      .pQueueCreateInfos = queues,
      .enabledExtensionCount = video.extension_count,
      .ppEnabledExtensionNames = video.extensions,
  };
  VK(vkCreateDevice(card, &description, NULL, &device));
  vkGetDeviceQueue(device, host.queue_family, 0, &queue);
  host.device = device;
  host.queue = queue;
}

static void wait_idle(void *result) { *(VkResult *)result = vkDeviceWaitIdle(device); }

static void change_layout(VkCommandBuffer commands, MfvImage image, VkImageLayout from, VkImageLayout to) {
  VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
      .oldLayout = from,
      .newLayout = to,
      .image = (VkImage)image.texture,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
  };
  const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 1, &barrier);
}

static void copy(MfvImage image, VkBuffer buffer) {
  VkCommandPool pool;
  VkCommandBuffer commands;
  VK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, host.queue_family}, NULL, &pool));
  VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
  VK(vkAllocateCommandBuffers(device, &one, &commands));
  VK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
  const VkImageLayout sampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, copied = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
  VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {image.width, image.height, 1}};
  change_layout(commands, image, sampled, copied);
  vkCmdCopyImageToBuffer(commands, (VkImage)image.texture, copied, buffer, 1, &whole);
  change_layout(commands, image, copied, sampled);
  VK(vkEndCommandBuffer(commands));
  VK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands}, NULL));
  VkResult waited = VK_NOT_READY;
  OK(mfv_vulkan_video_while_paused(wait_idle, &waited));
  VK(waited);
  vkDestroyCommandPool(device, pool, NULL);
}

static int largest_difference(MfvImage image, const uint8_t *wanted) {
  VkBuffer buffer;
  VkBufferCreateInfo description = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 4ull * image.width * image.height, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VK(vkCreateBuffer(device, &description, NULL, &buffer));
  VkMemoryRequirements needs;
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  vkGetPhysicalDeviceMemoryProperties(card, &kinds);
  const VkMemoryPropertyFlags readable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t kind = 0;
  while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & readable) != readable) {
    REQUIRE(++kind < kinds.memoryTypeCount);
  }
  VkDeviceMemory memory;
  VK(vkAllocateMemory(device, &(VkMemoryAllocateInfo){VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, kind}, NULL, &memory));
  VK(vkBindBufferMemory(device, buffer, memory, 0));
  copy(image, buffer);

  void *mapped;
  VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  uint8_t *pixels = memcpy(malloc(description.size), mapped, description.size);
  int largest = 0;
  for (size_t at = 0; at < description.size; at++) {
    if (abs(pixels[at] - wanted[at]) > largest) largest = abs(pixels[at] - wanted[at]);
  }
  free(pixels);
  vkDestroyBuffer(device, buffer, NULL);
  vkFreeMemory(device, memory, NULL);
  return largest;
}

int main(int count, char **arguments) {
  REQUIRE(count == 2);
  choose_card();
  open_device();
  MfvRuntime runtime;
  MfvRenderer renderer;
  MfvPlayer player, reference;
  MfvInput input;
  OK(mfv_runtime_create(&SIZED(MfvBudget), &runtime));
  OK(mfv_renderer_create_vulkan_video(&host, &video, &renderer));
  OK(mfv_player_create_gpu(runtime, renderer, &SIZED(MfvPlayerOptions, .stall_milliseconds = 120000), &player));
  OK(mfv_player_create_cpu(runtime, &SIZED(MfvPlayerOptions, .stall_milliseconds = 120000, .decoder = MFV_DECODER_SOFTWARE), &reference));
  OK(mfv_input_from_path(arguments[1], &input));
  OK(mfv_player_open(player, input));
  OK(mfv_player_open(reference, input));
  uint32_t frames = show(player, &SIZED(MfvPosition, .kind = MFV_POSITION_KIND_END)).frame + 1;
  for (uint32_t step = 0; step < 40; step++) {
    uint32_t frame = (step < 25 ? step : step * 7919) % frames;
    REQUIRE(largest_difference(show(player, FRAME(frame)), show(reference, FRAME(frame)).pixels) <= 2);
  }
  MfvStatistics statistics = SIZED(MfvStatistics);
  OK(mfv_player_statistics(player, &statistics));
  printf("40 frames are the CPU's, decoded by %s\n", statistics.decoder);
  REQUIRE(statistics.is_hardware == (video.queue_count > 0));
  const char *verdicts;
  OK(mfv_runtime_decoder_verdicts(runtime, &verdicts));
  printf("The guard's verdicts: %s\n", *verdicts ? verdicts : "none");
  REQUIRE(*verdicts || !statistics.is_hardware);

  // With the guard off, another runtime decodes the same way and finds nothing.
  MfvRuntime unguarded;
  MfvPlayer unchecked;
  OK(mfv_runtime_create(&SIZED(MfvBudget), &unguarded));
  OK(mfv_runtime_set_decoder_guard(unguarded, 0));
  OK(mfv_player_create_gpu(unguarded, renderer, &SIZED(MfvPlayerOptions, .stall_milliseconds = 120000), &unchecked));
  OK(mfv_player_open(unchecked, input));
  REQUIRE(largest_difference(show(unchecked, FRAME(0)), show(reference, FRAME(0)).pixels) <= 2);
  OK(mfv_player_statistics(unchecked, &statistics));
  OK(mfv_runtime_decoder_verdicts(unguarded, &verdicts));
  REQUIRE(!*verdicts && statistics.is_hardware == (video.queue_count > 0));
  OK(mfv_player_destroy(unchecked));

  // The device goes under a clip that is playing.
  OK(mfv_player_seek(player, FRAME(0), &(uint64_t){0}));
  OK(mfv_player_play(player));
  render(player);
  OK(mfv_renderer_destroy(renderer));
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(instance, NULL);
  OK(mfv_player_destroy(player));
  OK(mfv_player_destroy(reference));
  OK(mfv_input_destroy(input));
  OK(mfv_runtime_wait_for_retirement(runtime, 120000));
  OK(mfv_runtime_wait_for_retirement(unguarded, 120000));
  OK(mfv_runtime_destroy(runtime));
  OK(mfv_runtime_destroy(unguarded));
  return 0;
}
