// Sliding tiles, fewest moves: plain breadth-first search.
//
// A state is one integer: four bits per cell, in reading order.
#include <cstdint>
#include <iostream>
#include <queue>
#include <unordered_set>
using namespace std;

const int DR[4] = {-1, 1, 0, 0}, DC[4] = {0, 0, -1, 1};
long long statesStored = 0;

int solve(int rows, int cols, uint64_t start) {
    uint64_t goal = 0;
    for (int i = 0; i + 1 < rows * cols; i++) goal |= uint64_t(i + 1) << 4 * i;
    if (start == goal) return 0;

    unordered_set<uint64_t> seen{start};
    queue<pair<uint64_t, int>> q;
    q.push({start, 0});
    statesStored++;
    while (!q.empty()) {
        auto [s, dist] = q.front();
        q.pop();
        int blank = 0;
        while (s >> 4 * blank & 15) blank++;
        for (int d = 0; d < 4; d++) {
            int r = blank / cols + DR[d], c = blank % cols + DC[d];
            if (r < 0 || r >= rows || c < 0 || c >= cols) continue;
            int from = r * cols + c;
            uint64_t tile = s >> 4 * from & 15;
            uint64_t t = s ^ tile << 4 * from ^ tile << 4 * blank;
            if (t == goal) return dist + 1;
            if (seen.insert(t).second) q.push({t, dist + 1}), statesStored++;
        }
    }
    return -1;
}

int main() {
    int cases;
    cin >> cases;
    while (cases--) {
        int rows, cols;
        cin >> rows >> cols;
        uint64_t start = 0, tile;
        for (int i = 0; i < rows * cols; i++) cin >> tile, start |= tile << 4 * i;
        cout << solve(rows, cols, start) << "\n";
    }
    cerr << "states " << statesStored << "\n";
}
