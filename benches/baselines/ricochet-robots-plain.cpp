// Ricochet Robots, fewest moves: plain breadth-first search.
//
// A state is one integer: a byte per robot (16 * row + column), robot A lowest.
#include <cctype>
#include <cstdint>
#include <iostream>
#include <queue>
#include <string>
#include <unordered_set>
#include <vector>
using namespace std;

const int DR[4] = {-1, 1, 0, 0}, DC[4] = {0, 0, -1, 1};
long long statesStored = 0;

int solve(int rows, int cols, const vector<string>& picture) {
    bool wall[256][4] = {};
    uint32_t start = 0;
    int target = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) {
            int cell = 16 * r + c;
            for (int d = 0; d < 4; d++) wall[cell][d] = picture[2 * r + 1 + DR[d]][2 * c + 1 + DC[d]] != ' ';
            char ch = picture[2 * r + 1][2 * c + 1];
            if (ch == '*' || islower(ch)) target = cell;
            if (isalpha(ch)) start |= uint32_t(cell) << 8 * (toupper(ch) - 'A');
        }
    if (int(start & 255) == target) return 0;

    unordered_set<uint32_t> seen{start};
    queue<pair<uint32_t, int>> q;
    q.push({start, 0});
    statesStored++;
    bool taken[256] = {};
    while (!q.empty()) {
        auto [s, dist] = q.front();
        q.pop();
        int robot[4];
        for (int i = 0; i < 4; i++) robot[i] = s >> 8 * i & 255, taken[robot[i]] = true;
        for (int i = 0; i < 4; i++)
            for (int d = 0; d < 4; d++) {
                int cell = robot[i], step = 16 * DR[d] + DC[d];
                while (!wall[cell][d] && !taken[cell + step]) cell += step;
                if (cell == robot[i]) continue;
                if (i == 0 && cell == target) return dist + 1;
                uint32_t t = (s & ~(255u << 8 * i)) | uint32_t(cell) << 8 * i;
                if (seen.insert(t).second) q.push({t, dist + 1}), statesStored++;
            }
        for (int i = 0; i < 4; i++) taken[robot[i]] = false;
    }
    return -1;
}

int main() {
    int cases;
    cin >> cases;
    while (cases--) {
        int rows, cols;
        cin >> rows >> cols >> ws;
        vector<string> picture(2 * rows + 1);
        for (string& line : picture) getline(cin, line);
        cout << solve(rows, cols, picture) << "\n";
    }
    cerr << "states " << statesStored << "\n";
}
