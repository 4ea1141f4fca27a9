#ifndef __ABIKIT_WINDOWS_H
#define __ABIKIT_WINDOWS_H
#include <stddef.h>
#define WINAPI
#define APIENTRY
#define CALLBACK
#define STDMETHODCALLTYPE
#define CONST const
#define VOID void
#define MAX_PATH 260
typedef char CHAR, *LPSTR;
typedef const char *LPCSTR;
typedef wchar_t WCHAR, *LPWSTR;
typedef const wchar_t *LPCWSTR;
typedef unsigned char BYTE, BOOLEAN, UCHAR;
typedef short SHORT;
typedef unsigned short WORD, USHORT;
typedef int BOOL, INT, INT32;
typedef unsigned int UINT, UINT32;
typedef long LONG, HRESULT;
typedef unsigned long DWORD, ULONG;
typedef int64_t LONGLONG, INT64, INT_PTR, LONG_PTR, SSIZE_T, LPARAM, LRESULT;
typedef uint64_t ULONGLONG, UINT64, UINT_PTR, ULONG_PTR, DWORD_PTR, SIZE_T, WPARAM, SOCKET;
typedef float FLOAT;
typedef void *HANDLE, *PVOID, *LPVOID;
typedef const void *LPCVOID;
typedef struct HWND__ *HWND;
typedef struct HDC__ *HDC;
typedef struct HMONITOR__ *HMONITOR;
typedef struct HINSTANCE__ *HINSTANCE, *HMODULE;
typedef struct GUID { DWORD Data1; WORD Data2, Data3; BYTE Data4[8]; } GUID;
#endif
