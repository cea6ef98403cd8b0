// Sokoban, fewest moves: tuned breadth-first search, one thread, no heuristic.
//
// The search still goes one player step per layer. Where the speed comes from:
//  1. States are factored. The table is keyed by the box layout alone, and its
//     value is a bitboard of the player cells already seen with that layout.
//  2. The frontier is factored the same way, so four shifts move every player
//     position of an entry at once.
//  3. A box is never pushed to a dead square (one from which a lone box can
//     reach no goal).
//  4. Duplicates are dropped when an entry is taken from the frontier, so the
//     table slots needed next are known early and can be prefetched.
//  5. The search is compiled for several bitboard widths and uses the narrowest.
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>
using namespace std;
using u64 = uint64_t;

long long statesStored = 0;

// A set of cells, W words wide.
template <int W>
struct Bits {
    u64 w[W] = {};

    void flip(int i) {
        for (int k = 0; k < W; k++) w[k] ^= u64(i / 64 == k) << (i & 63);
    }
    bool any() const {
        u64 x = 0;
        for (u64 word : w) x |= word;
        return x;
    }
    int count() const {
        int n = 0;
        for (u64 word : w) n += __builtin_popcountll(word);
        return n;
    }
    template <class F>
    void forEach(F f) const {
        for (int k = 0; k < W; k++)
            for (u64 x = w[k]; x; x &= x - 1) f(64 * k + __builtin_ctzll(x));
    }
    // Every cell moved by `by` places, 0 < |by| < 64.
    Bits shifted(int by) const {
        Bits r;
        for (int k = 0; k < W; k++)
            r.w[k] = by > 0 ? w[k] << by | (k > 0 ? w[k - 1] >> (64 - by) : 0)
                            : w[k] >> -by | (k + 1 < W ? w[k + 1] << (64 + by) : 0);
        return r;
    }
    u64 hash() const {  // the high bits are the well mixed ones
        u64 h = 0;
        for (u64 word : w) h ^= word, h = (h ^ h >> 32) * 0x9E3779B97F4A7C15;
        return h;
    }
    friend Bits operator&(Bits a, const Bits& b) {
        for (int k = 0; k < W; k++) a.w[k] &= b.w[k];
        return a;
    }
    friend Bits operator|(Bits a, const Bits& b) {
        for (int k = 0; k < W; k++) a.w[k] |= b.w[k];
        return a;
    }
    friend Bits operator-(Bits a, const Bits& b) {
        for (int k = 0; k < W; k++) a.w[k] &= ~b.w[k];
        return a;
    }
    friend bool operator==(const Bits& a, const Bits& b) {
        u64 x = 0;
        for (int k = 0; k < W; k++) x |= a.w[k] ^ b.w[k];
        return !x;
    }
};

// All the states that share one box layout.
template <int W>
struct Group {
    Bits<W> boxes, players;
};

// Open addressing with linear probing. A slot without boxes is empty.
template <int W>
class Table {
    Group<W>* slots;
    int bits = 10;
    size_t used = 0;

    size_t capacity() const { return size_t(1) << bits; }
    void allocate() {
        const size_t bytes = capacity() * sizeof(Group<W>), hugePage = 2 << 20;
        void* p = aligned_alloc(bytes >= hugePage ? hugePage : 64, bytes);
        if (!p) abort();
#ifdef MADV_HUGEPAGE
        if (bytes >= hugePage) madvise(p, bytes, MADV_HUGEPAGE);
#endif
        slots = static_cast<Group<W>*>(memset(p, 0, bytes));
    }
    Group<W>& slotFor(const Bits<W>& boxes) {
        size_t i = boxes.hash() >> (64 - bits);
        while (!(slots[i].boxes == boxes) && slots[i].boxes.any()) i = (i + 1) & (capacity() - 1);
        return slots[i];
    }
    // Slots are chosen by the hash's high bits, so growing writes almost in order.
    void grow() {
        Group<W>*old = slots, *end = slots + capacity();
        bits++;
        allocate();
        for (Group<W>* g = old; g != end; g++)
            if (g->boxes.any()) slotFor(g->boxes) = *g;
        free(old);
    }

public:
    Table() { allocate(); }
    ~Table() { free(slots); }
    void prefetch(const Bits<W>& boxes) const { __builtin_prefetch(slots + (boxes.hash() >> (64 - bits))); }
    Bits<W>& playersSeen(const Bits<W>& boxes) {
        if (2 * used > capacity()) grow();
        Group<W>& g = slotFor(boxes);
        used += !g.boxes.any();
        g.boxes = boxes;
        return g.players;
    }
};

// `map` is the level in reading order, cropped to the floor; '#' is anything else.
template <int W>
int search(const string& map, int width) {
    using B = Bits<W>;
    const int size = map.size(), step[4] = {1, -1, width, -width};
    B goals, canStep[4];  // canStep[d]: floor cells whose neighbour in direction d is floor
    Group<W> start;
    for (int i = 0; i < size; i++) {
        if (map[i] == '#') continue;
        if (strchr(".*+", map[i])) goals.flip(i);
        if (strchr("$*", map[i])) start.boxes.flip(i);
        if (strchr("@+", map[i])) start.players.flip(i);
        const bool inside[4] = {i % width + 1 < width, i % width > 0, i + width < size, i >= width};
        for (int d = 0; d < 4; d++)
            if (inside[d] && map[i + step[d]] != '#') canStep[d].flip(i);
    }
    if (!(start.boxes - goals).any()) return 0;

    // Live squares: pull a lone box away from the goals until nothing changes.
    B live = goals;
    for (B before; !(before == live);) {
        before = live;
        for (int d = 0; d < 4; d++) live = live | ((live & canStep[d]).shifted(step[d]) & canStep[d]);
    }

    Table<W> table;
    vector<Group<W>> frontier{start}, next;
    for (int depth = 0; !frontier.empty(); depth++) {
        for (size_t i = 0, n = frontier.size(); i < n; i++) {
            table.prefetch(frontier[min(i + 12, n - 1)].boxes);
            const B boxes = frontier[i].boxes;
            B& seen = table.playersSeen(boxes);
            const B players = frontier[i].players - seen;
            if (!players.any()) continue;
            seen = seen | players;
            statesStored += players.count();

            B walked;
            bool solved = false;
            const B room = live - boxes;
#pragma GCC unroll 4
            for (int d = 0; d < 4; d++) {
                const B entered = (players & canStep[d]).shifted(step[d]);
                walked = walked | entered;
                const B pushed = entered & boxes & canStep[d] & room.shifted(-step[d]);
                pushed.forEach([&](int cell) {
                    Group<W> g{boxes, {}};
                    g.boxes.flip(cell);
                    g.boxes.flip(cell + step[d]);
                    g.players.flip(cell);
                    solved |= !(g.boxes - goals).any();
                    next.push_back(g);
                });
            }
            if (solved) return depth + 1;
            walked = walked - boxes - seen;
            if (walked.any()) next.push_back({boxes, walked});
        }
        frontier.swap(next);
        next.clear();
    }
    return -1;
}

int solve(const vector<string>& rows) {
    // Move the cells inside the walls from `rest` to `floor` by a flood fill.
    vector<string> rest = rows, floor(rows.size(), string(64, '#'));
    vector<pair<int, int>> todo;
    for (int r = 0; r < (int)rows.size(); r++)
        if (size_t c = rows[r].find_first_of("@+"); c != string::npos) todo.push_back({r, c});
    int top = 64, bottom = 0, left = 64, right = 0;
    while (!todo.empty()) {
        auto [r, c] = todo.back();
        todo.pop_back();
        if (rest[r][c] == '#') continue;
        swap(rest[r][c], floor[r][c]);
        top = min(top, r), bottom = max(bottom, r), left = min(left, c), right = max(right, c);
        todo.insert(todo.end(), {{r - 1, c}, {r + 1, c}, {r, c - 1}, {r, c + 1}});
    }
    for (const string& row : rest)
        if (row.find('$') != string::npos) return -1;  // walled off, and not on a goal

    const int width = right - left + 1;
    string map;
    for (int r = top; r <= bottom; r++) map += floor[r].substr(left, width);
    if (map.size() <= 64) return search<1>(map, width);
    if (map.size() <= 128) return search<2>(map, width);
    if (map.size() <= 256) return search<4>(map, width);
    return search<16>(map, width);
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
