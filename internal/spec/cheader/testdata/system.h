/* Holds the stand-ins' types by value, so that GCC can check their sizes. */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <netinet/in.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/uio.h>
#include <time.h>

struct threads {
    char a; pthread_mutex_t mutex; pthread_attr_t attr; pthread_cond_t cond; pthread_rwlock_t rwlock;
    pthread_barrier_t barrier; sem_t sem; pthread_once_t once; pthread_key_t key; pthread_t thread;
};
struct times { char a; struct timespec spec; struct timeval val; struct iovec vec; };
#endif

struct sockets {
    char a; struct sockaddr any; char b; struct in_addr host; char c; struct sockaddr_in v4;
    char d; struct sockaddr_in6 v6; char e; struct sockaddr_storage storage;
};
