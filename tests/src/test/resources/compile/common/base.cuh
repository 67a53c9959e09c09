#define BASE 7001
