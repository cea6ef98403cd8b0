// Periodic stones, least time: plain breadth-first search over (row, column, time % k).
#include <cstdio>
#include <cstring>
#include <queue>
using namespace std;

struct State {
    int row, col, time;
};

const int DR[4] = {-1, 1, 0, 0}, DC[4] = {0, 0, -1, 1};
char board[100][102];
bool seen[100][100][10];

int solve(int rows, int cols, int k) {
    memset(seen, 0, sizeof seen);
    queue<State> q;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            if (board[r][c] == 'Y') q.push({r, c, 0}), seen[r][c][0] = true;
    for (; !q.empty(); q.pop()) {
        State s = q.front();
        int phase = (s.time + 1) % k;
        for (int d = 0; d < 4; d++) {
            int r = s.row + DR[d], c = s.col + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= cols || seen[r][c][phase]) continue;
            if (board[r][c] == '#' && phase != 0) continue;
            if (board[r][c] == 'G') return s.time + 1;
            seen[r][c][phase] = true;
            q.push({r, c, s.time + 1});
        }
    }
    return -1;
}

int main() {
    int cases, rows, cols, k;
    if (scanf("%d", &cases) != 1) return 2;
    while (cases-- && scanf("%d%d%d", &rows, &cols, &k) == 3) {
        for (int r = 0; r < rows; r++)
            if (scanf("%100s", board[r]) != 1) return 2;
        int answer = solve(rows, cols, k);
        answer < 0 ? puts("Please give me another chance!") : printf("%d\n", answer);
    }
}
