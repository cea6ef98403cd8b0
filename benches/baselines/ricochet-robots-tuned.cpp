// Ricochet Robots, fewest moves: tuned breadth-first search, one thread, no heuristic.
//
// Where the speed comes from:
//  1. Robots B, C and D are interchangeable, so their cells are kept sorted.
//  2. A sorted state has a rank below 256 * C(256, 3), which indexes a bitset:
//     no hashing. Robot A is the low digit, so its moves stay in one cache line.
//  3. Where a slide meets a wall comes from a table. Stopping at other robots and
//     sorting are done for all 16 moves at once, in one 16-byte vector.
//  4. Successors are made in batches and their bitset words prefetched; the
//     test-and-append step has no branch. A blocked move just yields the state
//     itself, which has been seen.
#include <sys/mman.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>
using namespace std;
using u8 = uint8_t;
using u32 = uint32_t;
using u64 = uint64_t;

// Lane 4 * robot + direction; the directions are east, west, south, north.
typedef u8 Lanes __attribute__((vector_size(16)));
typedef u32 Words __attribute__((vector_size(16)));
const int DR[4] = {0, 0, 1, -1}, DC[4] = {1, -1, 0, 0};

constexpr size_t RANKS = size_t(256) * (256 * 255 * 254 / 6);
constexpr size_t BATCH = 16;  // states expanded between two rounds of probes

long long statesStored = 0;
u64* seen;  // one bit per rank
u32* fifo;  // states: a byte per robot (16 * row + column), A lowest, B < C < D
u32 choose2[256], choose3[256];

inline u32 rankOf(u32 s) { return (s & 0xFFFF) + choose2[s >> 16 & 255] + choose3[s >> 24]; }

// Each direction has its own numbering of the cells, in which a step that way
// adds 1. This converts to those numberings and, being its own inverse, back.
inline Lanes turn(Lanes cells) {
    const Lanes vertical = {0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1};
    const Lanes backward = {0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255};
    return (vertical ? cells << 4 | cells >> 4 : cells) ^ backward;
}
inline Lanes lower(Lanes a, Lanes b) { return a < b ? a : b; }
inline Lanes higher(Lanes a, Lanes b) { return a < b ? b : a; }
inline Lanes everyLane(u32 byte) { return Lanes{} + u8(byte); }

// Writes the 16 successors of s. wallStop[cell] holds the four places where a
// lone robot would stop, each in its direction's numbering.
inline void expand(u32 s, const u32* wallStop, u32* out) {
    const Lanes robotOf = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    const Lanes from = turn(__builtin_shuffle(Lanes(Words{s}), robotOf));
    Lanes to = Lanes(Words{wallStop[s & 255], wallStop[s >> 8 & 255], wallStop[s >> 16 & 255], wallStop[s >> 24]});
    Lanes other = from;
    for (int i = 0; i < 3; i++) {
        other = Lanes(__builtin_shuffle(Words(other), Words{1, 2, 3, 0}));
        to = other > from ? lower(to, other - 1) : to;
    }
    to = turn(to);

    const Lanes a = robotOf == 0 ? to : everyLane(s), b = robotOf == 1 ? to : everyLane(s >> 8),
                c = robotOf == 2 ? to : everyLane(s >> 16), d = robotOf == 3 ? to : everyLane(s >> 24);
    const Lanes low = lower(b, c), high = higher(b, c);
    const Lanes first = lower(low, d), second = lower(high, higher(low, d)), third = higher(high, d);

    // Interleave the four vectors of bytes into 16 states.
    const Lanes bytes[2] = {{0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23},
                            {8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31}};
    const Lanes pairs[2] = {{0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23},
                            {8, 9, 24, 25, 10, 11, 26, 27, 12, 13, 28, 29, 14, 15, 30, 31}};
    for (int i = 0; i < 4; i++) {
        const Lanes states = __builtin_shuffle(__builtin_shuffle(a, first, bytes[i / 2]),
                                               __builtin_shuffle(second, third, bytes[i / 2]), pairs[i % 2]);
        memcpy(out + 4 * i, &states, sizeof states);
    }
}

int solve(int rows, int cols, const vector<string>& picture) {
    u32 wallStop[256] = {}, robot[4] = {}, target = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) {
            Lanes stop = {};
            for (int d = 0; d < 4; d++) {
                int y = r, x = c;
                while (picture[2 * y + 1 + DR[d]][2 * x + 1 + DC[d]] == ' ') y += DR[d], x += DC[d];
                stop[d] = 16 * y + x;
            }
            wallStop[16 * r + c] = Words(turn(stop))[0];
            const char ch = picture[2 * r + 1][2 * c + 1];
            if (ch == '*' || islower(ch)) target = 16 * r + c;
            if (isalpha(ch)) robot[toupper(ch) - 'A'] = 16 * r + c;
        }
    if (robot[0] == target) return 0;
    sort(robot + 1, robot + 4);

    u64* const bits = seen;
    u32* const queue = fifo;
    size_t head = 0, tail = 0;
    auto visit = [&](u32 s, u32 rank) {
        const u64 word = bits[rank / 64];
        bits[rank / 64] = word | 1ULL << rank % 64;
        queue[tail] = s;
        tail += ~word >> rank % 64 & 1;
    };
    const u32 start = robot[0] | robot[1] << 8 | robot[2] << 16 | robot[3] << 24;
    visit(start, rankOf(start));

    int answer = -1;
    u32 states[16 * BATCH] = {}, ranks[16 * BATCH];
    for (int depth = 0; head < tail && answer < 0; depth++)
        for (const size_t layerEnd = tail; head < layerEnd && answer < 0;) {
            const size_t n = min(BATCH, layerEnd - head);
            for (size_t i = 0; i < n; i++) expand(queue[head++], wallStop, states + 16 * i);
            u32 hits = 0;
            for (size_t i = 0; i < 16 * n; i++) hits += (states[i] & 255) == target;
            if (hits) answer = depth + 1;
            for (size_t i = 0; i < 16 * n; i++) {
                ranks[i] = rankOf(states[i]);
                __builtin_prefetch(bits + ranks[i] / 64);
            }
            for (size_t i = 0; i < 16 * n; i++) visit(states[i], ranks[i]);
        }

    // Clear the bitset whichever way is cheaper.
    if (tail > RANKS / 512) {
        memset(bits, 0, RANKS / 8);
    } else {
        for (size_t i = 0; i < tail; i++) bits[rankOf(queue[i]) / 64] = 0;
    }
    statesStored += tail;
    return answer;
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
    seen = static_cast<u64*>(reserve(RANKS / 8));
    fifo = static_cast<u32*>(reserve(RANKS * sizeof(u32)));
    for (int i = 0; i < 256; i++) {
        choose2[i] = 256 * (i * (i - 1) / 2);
        choose3[i] = 256 * (i * (i - 1) * (i - 2) / 6);
    }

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
