#ifndef __ABIKIT_STDIO_H
#define __ABIKIT_STDIO_H
#include <stddef.h>
#define EOF (-1)
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define BUFSIZ (__SIZEOF_LONG__ == 8 ? 8192 : 512)
#define FILENAME_MAX (__SIZEOF_LONG__ == 8 ? 4096 : 260)
typedef struct FILE FILE;
#endif
