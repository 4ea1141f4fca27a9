#ifndef __ABIKIT_PTHREAD_H
#define __ABIKIT_PTHREAD_H
#include <sys/types.h>
#ifdef __linux__
#ifdef __aarch64__
typedef struct { long words[6]; } pthread_mutex_t;
typedef struct { long words[8]; } pthread_attr_t;
#else
typedef struct { long words[5]; } pthread_mutex_t;
typedef struct { long words[7]; } pthread_attr_t;
#endif
typedef struct { long words[6]; } pthread_cond_t;
typedef struct { long words[7]; } pthread_rwlock_t;
typedef struct { long words[4]; } pthread_barrier_t;
typedef struct { long words[4]; } sem_t;
typedef int pthread_once_t;
#endif
typedef unsigned pthread_key_t;
#endif
