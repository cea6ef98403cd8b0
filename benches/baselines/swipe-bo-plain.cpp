// Swipe Bo, fewest swipes: plain breadth-first search over (row, column, keys held).
// Each swipe is walked cell by cell. An arrow passed twice with the same keys is an endless loop.
#include <cstdio>
#include <cstring>
#include <queue>
using namespace std;

struct State {
    int row, col, keys, swipes;
};

const int DR[4] = {-1, 1, 0, 0}, DC[4] = {0, 0, -1, 1};
const char ARROWS[] = "UDLR";
char board[200][202];
int key_bit[200][200], arrow_walk[200][200], arrow_keys[200][200], walks;
bool seen[200][200][128];

int solve(int rows, int cols) {
    memset(seen, 0, sizeof seen);
    queue<State> q;
    int all_keys = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) {
            key_bit[r][c] = board[r][c] == 'K' ? all_keys + 1 : 0;
            all_keys |= key_bit[r][c];
            if (board[r][c] == 'S') q.push({r, c, 0, 0}), seen[r][c][0] = true;
        }
    for (; !q.empty(); q.pop())
        for (int first = 0; first < 4; first++) {
            auto [r, c, keys, swipes] = q.front();
            walks++;
            for (int d = first;;) {
                if (board[r][c] != '.')
                    if (const char* arrow = strchr(ARROWS, board[r][c])) {
                        if (arrow_walk[r][c] == walks && arrow_keys[r][c] == keys) break;
                        arrow_walk[r][c] = walks, arrow_keys[r][c] = keys, d = arrow - ARROWS;
                    }
                int nr = r + DR[d], nc = c + DC[d];
                if (nr < 0 || nr >= rows || nc < 0 || nc >= cols) break;
                if (board[nr][nc] == '#') {
                    if (!seen[r][c][keys]) seen[r][c][keys] = true, q.push({r, c, keys, swipes + 1});
                    break;
                }
                r = nr, c = nc, keys |= key_bit[r][c];
                if (board[r][c] == 'E' && keys == all_keys) return swipes + 1;
            }
        }
    return -1;
}

int main() {
    for (int rows, cols; scanf("%d%d", &rows, &cols) == 2;) {
        for (int r = 0; r < rows; r++)
            if (scanf("%200s", board[r]) != 1) return 2;
        printf("%d\n", solve(rows, cols));
    }
}
