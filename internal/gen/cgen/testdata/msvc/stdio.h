/* Stands in for the one header that clang does not bring for MSVC's target. */
#include <stdarg.h>
#include <stddef.h>
int vsnprintf(char *buffer, size_t size, const char *format, va_list args);
