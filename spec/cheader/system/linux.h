#ifndef __ABIKIT_LINUX_H
#define __ABIKIT_LINUX_H
typedef int8_t __s8;
typedef uint8_t __u8;
typedef int16_t __s16;
typedef uint16_t __u16, __le16, __be16;
typedef int32_t __s32;
typedef uint32_t __u32, __le32, __be32;
typedef int64_t __s64;
typedef uint64_t __u64, __le64, __be64;
#define __bitwise
#define __aligned_u64 __u64 __attribute__((aligned(8)))
#endif
