/* Fails if the library that is named can be unloaded. */
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    HMODULE library = count == 2 ? LoadLibraryA(arguments[1]) : NULL;
    if (!library) {
        puts("The library does not load");
        return 1;
    }
    FreeLibrary(library);
    int is_loaded = GetModuleHandleA("mfv_ffi.dll") != NULL;
    puts(is_loaded ? "The library stays loaded" : "The library was unloaded");
    return !is_loaded;
}
