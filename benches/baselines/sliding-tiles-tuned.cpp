// Sliding tiles, fewest moves: tuned breadth-first search, one thread, no heuristic.
//
// Where the speed comes from:
//  1. A state is the blank's cell and the order of the tiles. The order's rank
//     indexes a bitset, one bitset per blank cell: no hashing.
//  2. The rank is updated, never recomputed. A sideways move leaves it alone; a
//     vertical move costs one table look-up per tile jumped over.
//  3. The frontier is bucketed by the blank's cell and previous cell. Each inner
//     loop applies one fixed move to one bucket, has no branch and touches one
//     small bitset. The move that undoes the last one is never made.
//  4. Only two layers of the frontier are kept.
// An unsolvable position is still searched to exhaustion.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <vector>
using namespace std;
using u32 = uint32_t;
using u64 = uint64_t;

constexpr int MAX_CELLS = 12;
constexpr size_t MAX_RANKS = 39916800 / 2;  // 11! / 2

struct __attribute__((packed)) State {
    u64 board;  // four bits per cell, in reading order
    u32 rank;
};
struct Bucket {
    const State *begin = nullptr, *end = nullptr;
};

long long statesStored = 0;
u64* seen;
State* layer[2];

// The rank counts inversions: a tile t standing before a smaller one adds weight[t].
// With the blank's cell fixed, all reachable orders have the same parity, so the
// order of tiles 1 and 2 follows from the rest and gets weight 0.
u32 weight[16];
u32 jump[16][16];  // [t][u]: the change in rank when t goes from before u to after it

// Slides the tile at `from` into `blank` in every state of a bucket, and appends
// the new states at `out`. JUMPED tiles lie between the two cells.
template <int JUMPED>
State* slide(Bucket bucket, int from, int blank, u64* bits, State* out) {
    const int between = 4 * (min(from, blank) + 1);
    const u32 sign = from < blank ? 1 : -1;
    for (const State* s = bucket.begin; s != bucket.end; s++) {
        const u64 board = s->board, tile = board >> 4 * from & 15;
        u32 change = 0;
        for (int k = 0; k < JUMPED; k++) change += jump[tile][board >> between >> 4 * k & 15];
        const u32 rank = s->rank + sign * change;
        const u64 word = bits[rank / 64];
        bits[rank / 64] = word | 1ULL << rank % 64;
        *out = {board ^ tile << 4 * from ^ tile << 4 * blank, rank};
        out += ~word >> rank % 64 & 1;
    }
    return out;
}
constexpr decltype(&slide<0>) SLIDE[] = {slide<0>, slide<1>, slide<2>, slide<3>, slide<4>, slide<5>};

int solve(int rows, int cols, const vector<int>& tiles) {
    const int cells = rows * cols;
    State start{0, 0};
    u64 goal = 0;
    size_t orders = 1;
    for (int i = 0; i < cells; i++) {
        start.board |= u64(tiles[i]) << 4 * i;
        for (int j = i + 1; j < cells; j++)
            if (tiles[j] && tiles[j] < tiles[i]) start.rank += weight[tiles[i]];
        if (i > 0) goal |= u64(i) << 4 * (i - 1), orders *= i;
    }
    if (start.board == goal) return 0;
    const size_t words = orders / 2 / 64 + 1;  // per blank cell
    memset(seen, 0, cells * words * sizeof(u64));

    // frontier[blank][d]: the states whose blank last moved in direction d (4: the start).
    const int step[4] = {1, -1, cols, -cols};
    Bucket frontier[MAX_CELLS][5];
    const int firstBlank = find(tiles.begin(), tiles.end(), 0) - tiles.begin();
    frontier[firstBlank][4] = {&start, &start + 1};
    seen[firstBlank * words + start.rank / 64] |= 1ULL << start.rank % 64;
    statesStored++;

    for (int depth = 1;; depth++) {
        Bucket next[MAX_CELLS][5];
        State* out = layer[depth & 1];
        for (int to = cells - 1; to >= 0; to--) {
            const bool canArrive[4] = {to % cols > 0, to % cols + 1 < cols, to >= cols, to + cols < cells};
            for (int d = 0; d < 4; d++) {
                if (!canArrive[d]) continue;
                const int blank = to - step[d];
                State* const begin = out;
                for (int last = 0; last < 5; last++)
                    if (last != (d ^ 1))
                        out = SLIDE[abs(step[d]) - 1](frontier[blank][last], to, blank, seen + to * words, out);
                next[to][d] = {begin, out};
                statesStored += out - begin;
                // The goal has rank 0. So has the order with tiles 1 and 2 swapped: look at the boards.
                if (to == cells - 1 && seen[to * words] & 1 &&
                    any_of(begin, out, [&](const State& s) { return s.board == goal; }))
                    return depth;
            }
        }
        if (out == layer[depth & 1]) return -1;
        memcpy(frontier, next, sizeof next);
    }
}

// Zeroed address space; only the pages that are touched are ever backed by memory.
void* reserve(size_t bytes) {
    void* p = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (p == MAP_FAILED) abort();
#ifdef MADV_HUGEPAGE
    madvise(p, bytes, MADV_HUGEPAGE);
#endif
    return p;
}

int main() {
    seen = static_cast<u64*>(reserve(MAX_CELLS * (MAX_RANKS / 64 + 1) * sizeof(u64)));
    // The blank changes colour (as on a chessboard) at every move, which bounds a layer.
    for (State*& l : layer) l = static_cast<State*>(reserve((MAX_CELLS / 2 * MAX_RANKS + 1) * sizeof(State)));
    weight[3] = 1;
    for (int t = 4; t < MAX_CELLS; t++) weight[t] = weight[t - 1] * (t - 1);
    for (int t = 1; t < MAX_CELLS; t++)
        for (int u = 1; u < MAX_CELLS; u++) jump[t][u] = t > u ? -weight[t] : weight[u];

    int cases;
    cin >> cases;
    while (cases--) {
        int rows, cols;
        cin >> rows >> cols;
        vector<int> tiles(rows * cols);
        for (int& t : tiles) cin >> t;
        cout << solve(rows, cols, tiles) << "\n";
    }
    cerr << "states " << statesStored << "\n";
}
