#ifndef __ABIKIT_POSIX_H
#define __ABIKIT_POSIX_H
#include <stddef.h>
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER 1234
#define LITTLE_ENDIAN 1234
#define BIG_ENDIAN 4321
#define BYTE_ORDER 1234
typedef uint8_t u_int8_t, u_char;
typedef uint16_t u_int16_t, u_short, in_port_t, sa_family_t;
typedef uint32_t u_int32_t, u_int, uid_t, gid_t, socklen_t, in_addr_t;
typedef uint64_t u_int64_t;
typedef unsigned long u_long;
typedef int64_t off64_t, loff_t;
typedef long clock_t;
typedef int sig_atomic_t, clockid_t;
typedef uintptr_t pthread_t;
struct timeval { long tv_sec, tv_usec; };
struct timespec { time_t tv_sec; long tv_nsec; };
struct iovec { void *iov_base; size_t iov_len; };
#endif
