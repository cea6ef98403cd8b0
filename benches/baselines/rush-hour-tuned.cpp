// Rush Hour, fewest moves: tuned breadth-first search, one thread, no heuristic.
//
// Where the speed comes from:
//  1. Vehicles never leave their lane (6 rows, 6 columns) and never pass each
//     other, so a lane has at most 6 layouts and a state is 12 small digits.
//  2. Those digits, read as a mixed-radix number, index a bitset: no hashing.
//     A move adds a constant to that number.
//  3. One table look-up per lane gives all its legal moves. The tables depend
//     only on the vehicle lengths in the lane, so all boards share them.
//  4. The test-and-append step has no branch.
//  5. The bitset and the queue are reused; the bitset is cleared by replaying
//     the queue, so a small board costs little.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
#include <vector>
using namespace std;
using u64 = uint64_t;

constexpr int LANES = 12;    // rows 0..5, then columns 0..5
constexpr int RED_LANE = 2;
constexpr int LAYOUTS = 6;   // at most, per lane
constexpr int OTHERS = LAYOUTS - 1;
constexpr size_t MAX_RANK = 729000000;  // 18 cars: 6^6 * 5^6

// The moves out of layout `from` are numbered 0..4; move k leads to this layout.
constexpr int destination(int from, int k) { return k + (k >= from); }

// What is known about any lane that holds vehicles of the given lengths.
struct LaneKind {
    vector<vector<int>> layouts;       // the vehicles' positions
    unsigned cells[LAYOUTS] = {};      // the cells each layout covers
    uint8_t moves[LAYOUTS][64] = {};   // [layout][blocked cells] -> set of move numbers

    explicit LaneKind(const vector<int>& lengths) {
        vector<int> positions;
        enumerate(lengths, positions, 0);
        const int n = layouts.size();
        for (int from = 0; from < n; from++) {
            for (size_t v = 0; v < lengths.size(); v++) cells[from] |= span(layouts[from][v], lengths[v]);
            for (int k = 0; k < n - 1; k++) {
                int moved = 0, swept = 0;
                for (size_t v = 0; v < lengths.size(); v++) {
                    int a = layouts[from][v], b = layouts[destination(from, k)][v];
                    if (a != b) moved++, swept = span(min(a, b), abs(a - b) + lengths[v]);
                }
                for (int blocked = 0; blocked < 64; blocked++)
                    if (moved == 1 && !(swept & blocked)) moves[from][blocked] |= 1 << k;
            }
        }
    }

private:
    static int span(int first, int length) { return ((1 << length) - 1) << first; }
    void enumerate(const vector<int>& lengths, vector<int>& positions, int firstFree) {
        if (positions.size() == lengths.size()) return layouts.push_back(positions);
        const int length = lengths[positions.size()];
        for (int p = firstFree; p + length <= 6; p++) {
            positions.push_back(p);
            enumerate(lengths, positions, p + length);
            positions.pop_back();
        }
    }
};

struct State {
    u64 digits;  // three bits per lane
    u64 rank;    // the same digits as a mixed-radix number
    int layout(int lane) const { return digits >> 3 * lane & 7; }
};

long long statesStored = 0;
map<vector<int>, LaneKind> kinds;
vector<State> fifo(1 << 12);
u64* seen;

int solve(const string& board) {
    if (board[17] == 'A') return 0;

    // Bit 6 * a + b of a blocker board is cell b of lane a. Rows are blocked by
    // columns (board 0) and columns by rows (board 1); walls block both.
    const LaneKind* kind[LANES];
    u64 walls[2] = {}, blocks[LANES][8] = {};
    State delta[LANES * OTHERS][8];  // [lane * OTHERS + move number][layout]
    u64 winning[8] = {};             // [layout of the red lane] -> moves that end the puzzle
    State start{0, 0};
    u64 weight = 1;
    for (int lane = 0; lane < LANES; lane++) {
        auto at = [&](int i) { return lane < 6 ? board[lane * 6 + i] : board[i * 6 + lane - 6]; };
        vector<int> lengths, positions;
        int red = -1;
        for (int i = 0, length; i < 6; i += length) {
            length = 1;
            if (at(i) == 'x') walls[lane / 6] |= 1ULL << (lane % 6 * 6 + i);
            if (at(i) < 'A' || at(i) > 'Z') continue;
            while (i + length < 6 && at(i + length) == at(i)) length++;
            if (length == 1) continue;
            if (at(i) == 'A') red = lengths.size();
            lengths.push_back(length), positions.push_back(i);
        }
        const LaneKind& k = *(kind[lane] = &kinds.try_emplace(lengths, lengths).first->second);
        const int n = k.layouts.size();
        for (int from = 0; from < n; from++) {
            if (k.layouts[from] == positions) start.digits |= u64(from) << 3 * lane, start.rank += from * weight;
            for (int i = 0; i < 6; i++) blocks[lane][from] |= u64(k.cells[from] >> i & 1) << (6 * i + lane % 6);
            for (int m = 0; m < n - 1; m++) {
                const int to = destination(from, m);
                delta[lane * OTHERS + m][from] = {u64(to - from) << 3 * lane, u64(to - from) * weight};
                if (red >= 0 && k.layouts[to][red] == 4) winning[from] |= 1ULL << (lane * OTHERS + m);
            }
        }
        weight *= n;
    }
    uint8_t digitShift[LANES * OTHERS];
    for (int m = 0; m < LANES * OTHERS; m++) digitShift[m] = m / OTHERS * 3;

    size_t head = 0, tail = 1, layerEnd = 1;
    int depth = 0, answer = -1;
    fifo[0] = start;
    seen[start.rank / 64] |= 1ULL << start.rank % 64;
    while (head < tail) {
        if (head == layerEnd) depth++, layerEnd = tail;
        if (tail + 64 > fifo.size()) fifo.resize(2 * fifo.size());
        State* const queue = fifo.data();
        const State s = queue[head++];

        u64 blocked[2] = {walls[0], walls[1]}, moves = 0;
#pragma GCC unroll 12
        for (int lane = 0; lane < LANES; lane++) blocked[1 - lane / 6] |= blocks[lane][s.layout(lane)];
#pragma GCC unroll 12
        for (int lane = 0; lane < LANES; lane++)
            moves |= u64(kind[lane]->moves[s.layout(lane)][blocked[lane / 6] >> lane % 6 * 6 & 63]) << lane * OTHERS;
        if (moves & winning[s.layout(RED_LANE)]) {
            answer = depth + 1;
            break;
        }

        for (u64* const bits = seen; moves; moves &= moves - 1) {
            const int m = __builtin_ctzll(moves);
            const State& d = delta[m][s.digits >> digitShift[m] & 7];
            const State t{s.digits + d.digits, s.rank + d.rank};
            const u64 word = bits[t.rank / 64];
            bits[t.rank / 64] = word | 1ULL << t.rank % 64;
            queue[tail] = t;
            tail += ~word >> t.rank % 64 & 1;
        }
    }
    for (size_t i = 0; i < tail; i++) seen[fifo[i].rank / 64] = 0;
    statesStored += tail;
    return answer;
}

int main() {
    // Only the pages that are touched are ever backed by memory.
    const size_t bytes = MAX_RANK / 8 + 8;
    void* p = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED) abort();
#ifdef MADV_HUGEPAGE
    madvise(p, bytes, MADV_HUGEPAGE);
#endif
    seen = static_cast<u64*>(p);

    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    for (string board; cin >> board;) cout << solve(board) << "\n";
    cerr << "states " << statesStored << "\n";
}
