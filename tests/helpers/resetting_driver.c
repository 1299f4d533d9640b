// A Vulkan driver that passes all on to Mesa's software one, but for the function $RESET_CALL.
// Once the file $RESET_FILE exists, that reports a lost device, as after a driver reset.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VK_ERROR_DEVICE_LOST (-4)

typedef void *(*Lookup)(void *owner, const char *name);
// Each function that is replaced takes at most four integers or pointers.
typedef int (*Call)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static Lookup real_device_lookup;
static Call real_call;

static void *from_mesa(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static int failing_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
    return access(getenv("RESET_FILE"), F_OK) == 0 ? VK_ERROR_DEVICE_LOST : real_call(a, b, c, d);
}

static void *device_lookup(void *device, const char *name) {
    void *found = real_device_lookup(device, name);
    if (found && strcmp(name, "vkGetDeviceProcAddr") == 0) return device_lookup;
    if (found && strcmp(name, getenv("RESET_CALL")) == 0) {
        real_call = found;
        return failing_call;
    }
    return found;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)from_mesa("vk_icdGetInstanceProcAddr"))(instance, name);
    if (!found || strcmp(name, "vkGetDeviceProcAddr") != 0) return found;
    real_device_lookup = found;
    return device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    if (*version > 3) *version = 3;  // later ones need more entry points
    return ((int (*)(uint32_t *))from_mesa("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
