#ifndef __ABIKIT_STDDEF_H
#define __ABIKIT_STDDEF_H
#define NULL ((void *)0)
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#endif
