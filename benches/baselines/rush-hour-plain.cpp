// Rush Hour, fewest moves: plain breadth-first search.
//
// A state is one integer: three bits per vehicle, its position along its lane.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <queue>
#include <string>
#include <unordered_set>
#include <vector>
using namespace std;

struct Vehicle {
    int origin;  // first cell of its row or column
    int stride;  // 1 along a row, 6 along a column
    int length;
};

long long statesStored = 0;

int solve(const string& board) {
    vector<Vehicle> vehicles;  // the red car comes first
    uint64_t start = 0;
    for (char label = 'A'; label <= 'Z'; label++) {
        size_t first = board.find(label);
        if (first == string::npos) continue;
        int row = first / 6, col = first % 6, length = count(board.begin(), board.end(), label);
        bool horizontal = board[first + 1] == label;
        start |= uint64_t(horizontal ? col : row) << 3 * vehicles.size();
        vehicles.push_back({horizontal ? row * 6 : col, horizontal ? 1 : 6, length});
    }
    auto position = [](uint64_t s, int i) { return int(s >> 3 * i & 7); };
    if (position(start, 0) == 4) return 0;

    const int n = vehicles.size();
    unordered_set<uint64_t> seen{start};
    queue<pair<uint64_t, int>> q;
    q.push({start, 0});
    statesStored++;
    while (!q.empty()) {
        auto [s, dist] = q.front();
        q.pop();
        bool taken[36];
        for (int c = 0; c < 36; c++) taken[c] = board[c] == 'x';
        for (int i = 0; i < n; i++)
            for (int k = 0; k < vehicles[i].length; k++)
                taken[vehicles[i].origin + (position(s, i) + k) * vehicles[i].stride] = true;

        for (int i = 0; i < n; i++) {
            const Vehicle& v = vehicles[i];
            for (int dir : {-1, 1})
                for (int p = position(s, i) + dir; p >= 0 && p + v.length <= 6; p += dir) {
                    int entered = dir < 0 ? p : p + v.length - 1;
                    if (taken[v.origin + entered * v.stride]) break;
                    if (i == 0 && p == 4) return dist + 1;
                    uint64_t t = (s & ~(7ULL << 3 * i)) | uint64_t(p) << 3 * i;
                    if (seen.insert(t).second) q.push({t, dist + 1}), statesStored++;
                }
        }
    }
    return -1;
}

int main() {
    for (string board; cin >> board;) cout << solve(board) << "\n";
    cerr << "states " << statesStored << "\n";
}
