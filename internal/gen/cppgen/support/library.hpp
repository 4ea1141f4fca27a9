// Shared libraries, on Linux and Windows.
#ifndef ABIKIT_SUPPORT_LIBRARY_HPP
#define ABIKIT_SUPPORT_LIBRARY_HPP

#include <filesystem>

#include "link.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace abikit::detail {

#ifdef _WIN32

using Library = HMODULE;

// The libraries that it needs may lie beside it.
inline Library open_library(const std::filesystem::path &path) {
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); // no dialog
    const Library library = LoadLibraryExW(path.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    const auto error = static_cast<int>(GetLastError());
    SetThreadErrorMode(mode, nullptr);
    if (!library) throw std::runtime_error(std::system_category().message(error));
    return library;
}

inline void *find_symbol(Library library, const char *name) noexcept {
    return reinterpret_cast<void *>(GetProcAddress(library, name));
}

// Go's runtime cannot be stopped, so a library that holds it stays. On Linux, its linker sees to that.
inline void close_library(Library library) noexcept {
    if (!find_symbol(library, "_cgo_dummy_export")) FreeLibrary(library);
}

inline Library library_of(Code code) noexcept {
    Library library = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<LPCWSTR>(code), &library);
    return library;
}

#else

using Library = void *;

inline Library open_library(const std::filesystem::path &path) {
    const Library library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library) throw std::runtime_error(dlerror());
    return library;
}

inline void *find_symbol(Library library, const char *name) noexcept { return dlsym(library, name); }

inline void close_library(Library library) noexcept { dlclose(library); }

inline Library library_of(Code code) noexcept {
    Dl_info info;
    if (!dladdr(reinterpret_cast<void *>(code), &info)) return nullptr;
    const Library library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library;
}

#endif

} // namespace abikit::detail

#endif
