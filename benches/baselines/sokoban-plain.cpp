// Sokoban, fewest moves: plain breadth-first search.
//
// A state is a short string: the player's cell, then the boxes' cells in order.
#include <algorithm>
#include <array>
#include <iostream>
#include <queue>
#include <string>
#include <unordered_set>
#include <vector>
using namespace std;

const int DR[4] = {-1, 1, 0, 0}, DC[4] = {0, 0, -1, 1};
long long statesStored = 0;

int solve(const vector<string>& rows) {
    // Number the cells inside the walls by a flood fill from the player (cell 0).
    vector<vector<int>> id;
    vector<pair<int, int>> cells;
    for (int r = 0; r < (int)rows.size(); r++) {
        id.emplace_back(rows[r].size(), -1);
        size_t c = rows[r].find_first_of("@+");
        if (c != string::npos) id[r][c] = 0, cells.push_back({r, c});
    }
    vector<array<int, 4>> next;
    for (size_t i = 0; i < cells.size(); i++) {
        next.push_back({-1, -1, -1, -1});
        for (int d = 0; d < 4; d++) {
            int r = cells[i].first + DR[d], c = cells[i].second + DC[d];
            if (rows[r][c] == '#') continue;
            if (id[r][c] < 0) id[r][c] = cells.size(), cells.push_back({r, c});
            next[i][d] = id[r][c];
        }
    }

    string start(1, 0);
    vector<bool> isGoal(cells.size());
    for (int r = 0; r < (int)rows.size(); r++)
        for (int c = 0; c < (int)rows[r].size(); c++) {
            char ch = rows[r][c];
            if (id[r][c] < 0) {
                if (ch == '$') return -1;  // walled off, and not on a goal
                continue;
            }
            if (ch == '$' || ch == '*') start += char(id[r][c]);
            if (ch == '.' || ch == '*' || ch == '+') isGoal[id[r][c]] = true;
        }
    sort(start.begin() + 1, start.end());
    auto solved = [&](const string& s) {
        return all_of(s.begin() + 1, s.end(), [&](unsigned char b) { return isGoal[b]; });
    };
    if (solved(start)) return 0;

    unordered_set<string> seen{start};
    queue<pair<string, int>> q;
    q.push({start, 0});
    statesStored++;
    while (!q.empty()) {
        auto [s, dist] = move(q.front());
        q.pop();
        for (int d = 0; d < 4; d++) {
            int to = next[(unsigned char)s[0]][d];
            if (to < 0) continue;
            string t = s;
            t[0] = char(to);
            size_t box = s.find(char(to), 1);
            if (box != string::npos) {
                int beyond = next[to][d];
                if (beyond < 0 || s.find(char(beyond), 1) != string::npos) continue;
                t[box] = char(beyond);
                sort(t.begin() + 1, t.end());
                if (solved(t)) return dist + 1;
            }
            if (seen.insert(t).second) q.push({move(t), dist + 1}), statesStored++;
        }
    }
    return -1;
}

int main() {
    vector<string> rows;
    for (bool more = true; more;) {
        string line;
        more = bool(getline(cin, line));
        if (line.find('#') != string::npos && line.find_first_not_of("#@+$*. ") == string::npos) {
            rows.push_back(line);
        } else if (!rows.empty()) {
            cout << solve(rows) << "\n";
            rows.clear();
        }
    }
    cerr << "states " << statesStored << "\n";
}
