/* Tit for tat. Build it with: cc -O2 -o echo echo.c */
#include <unistd.h>

int main(void) {
    unsigned char move = 1; /* 1 cooperates, 0 defects */
    while (write(STDOUT_FILENO, &move, 1) == 1 && read(STDIN_FILENO, &move, 1) == 1) {
    }
    return 0;
}
