/* A header with what ours lack, for import. */
#ifndef ODD_H
#define ODD_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ODD_MASK (1 << 3)
#define ODD_LOW (-7)
#define ODD_RATIO 1.5f
#define ODD_MARK ')'
#define ODD_TEXT "tab\t\"quote\" \xc3\xa9" "1"
#define ODD_TWICE(x) ((x) * 2)

struct odd_node;
typedef struct odd_tree odd_tree;
typedef struct odd_secret *odd_key;
typedef void odd_visit(struct odd_node *node, odd_tree *tree);
typedef struct { long count; } *odd_counter;

struct odd_node { struct odd_node *next; odd_tree *owner; odd_visit *visit; };
struct odd_tree { struct odd_node root; odd_tree *parent; };

enum odd_mode { ODD_OFF = -1, ODD_ON = 1 << 20 };
typedef enum { ODD_A, ODD_B } odd_letter;

#pragma pack(push, 2)
typedef struct odd_wire { char tag; uint64_t value; struct { char c; int i; } inner[2]; } odd_wire;
#pragma pack(pop)

typedef struct __attribute__((packed)) odd_tight { char tag; struct { char c; int i; } natural; } odd_tight;
typedef struct __attribute__((aligned(32))) odd_wide { char c; int i __attribute__((aligned(16))); } odd_wide;

typedef union odd_value { long wide; struct { short low, high; }; bool flag; } odd_value;

typedef struct odd_table {
    size_t size;
    unsigned a : 3, : 0, b : 9;
    enum odd_mode mode;
    enum { ODD_LEFT, ODD_RIGHT } side;
    int (*const print)(const char *format, ...);
    void (*(*lookup)(const char *name))(int);
    float (*matrix)[4][4];
    volatile uint32_t tail[];
} odd_table;

extern const odd_table *const odd_default;
int odd_open(odd_key *key, const odd_value values[], size_t count);
static inline int odd_next(const struct odd_node *node) { return node->next != NULL; }
#endif
