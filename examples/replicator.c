/* Higher order replicator dynamics as a gdcheck target, in C with no libraries.
 *
 *     cc -O2 -o replicator replicator.c -lm
 *     gdcheck test --command ./replicator
 */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 1 << 16, MOST_STATE = 1024 };
static const double MOST_STEPS = 2e6;
static double payoffs[MOST], x0[MOST], times[MOST], rates[MOST], derivatives[MOST], shares[MOST];
static int players, order, profiles, actions, first[MOST + 1]; /* player k owns actions first[k] to first[k+1] - 1 */

/* Reads the numbers under a key, however nested, and returns how many (0 if it is absent, MOST if too many).
 * If `ends` is given, it gets the running count at the end of each inner list. */
static int numbers(char *line, const char *key, double *out, int *ends) {
    char *p = strstr(line, key);
    int count = 0, depth = 0;
    if (!p) return 0;
    p += strlen(key) + strspn(p + strlen(key), ": ");
    do {
        if (*p == '[') depth++, p++;
        else if (*p == ']') { if (--depth == 1 && ends) *ends++ = count; p++; }
        else if (*p == ',' || *p == ' ') p++;
        else out[count++] = strtod(p, &p);
    } while (depth > 0 && count < MOST);
    return count;
}

static void softmax(const double *scores, double *x) {
    for (int k = 0; k < players; k++) {
        double top = -INFINITY, sum = 0;
        for (int a = first[k]; a < first[k + 1]; a++) top = fmax(top, scores[a]);
        for (int a = first[k]; a < first[k + 1]; a++) sum += x[a] = exp(scores[a] - top);
        for (int a = first[k]; a < first[k + 1]; a++) x[a] /= sum;
    }
}

/* The state is the scores s and their derivatives; the order-th derivative of s_k is rates[k] * u_k(softmax(s)). */
static void field(const double *state, double *slope) {
    double x[MOST_STATE], *u = slope + (order - 1) * actions;
    int played[MOST_STATE];
    softmax(state, x);
    memcpy(slope, state + actions, (order - 1) * actions * sizeof *slope);
    memset(u, 0, actions * sizeof *u);
    memcpy(played, first, players * sizeof *played);
    for (int profile = 0; profile < profiles; profile++) {
        for (int k = 0; k < players; k++) {
            double term = rates[k] * payoffs[k * profiles + profile];
            for (int l = 0; l < players; l++) if (l != k) term *= x[played[l]];
            u[played[k]] += term;
        }
        for (int k = players - 1; k >= 0 && ++played[k] == first[k + 1]; k--) played[k] = first[k];
    }
}

static void runge_kutta(double *state, double h) {
    static const double weight[] = {1, 2, 2, 1}, ahead[] = {0.5, 0.5, 1, 0};
    double start[MOST_STATE], trial[MOST_STATE], slope[MOST_STATE];
    int size = order * actions;
    for (int i = 0; i < size; i++) start[i] = trial[i] = state[i];
    for (int stage = 0; stage < 4; stage++) {
        field(trial, slope);
        for (int i = 0; i < size; i++) {
            state[i] += h * weight[stage] * slope[i] / 6;
            trial[i] = start[i] + h * ahead[stage] * slope[i];
        }
    }
}

/* Prints "shares": [...], or returns 0 to decline. */
static int simulate(char *line) {
    double state[MOST_STATE], n = 1, fastest = 1;
    int entries = numbers(line, "\"payoffs\"", payoffs, NULL), rows = numbers(line, "\"times\"", times, NULL);
    actions = numbers(line, "\"x0\"", x0, first + 1);
    numbers(line, "\"order\"", &n, NULL);
    order = (int)n;
    if (entries == MOST || order * actions > MOST_STATE || rows * actions >= MOST) return 0;
    for (players = 0; first[players] < actions; players++) rates[players] = 1;
    profiles = entries / players;
    numbers(line, "\"rates\"", rates, NULL);
    numbers(line, "\"derivatives\"", derivatives, NULL);

    for (int a = 0; a < actions; a++) state[a] = log(x0[a]); /* a zero share has score -inf for good */
    for (int k = 0, i = 0; k < players; k++)
        for (int r = 1; r < order; r++)
            for (int a = first[k]; a < first[k + 1]; a++) state[r * actions + a] = rates[k] * derivatives[i++];
    for (int i = 0; i < entries; i++) fastest = fmax(fastest, pow(fabs(rates[i / profiles] * payoffs[i]), 1 / n));
    double step = 0.01 / fastest;
    if (times[rows - 1] / step > MOST_STEPS) return 0;

    for (int row = 0; row < rows; row++) {
        double span = row ? times[row] - times[row - 1] : 0;
        for (int steps = (int)ceil(span / step), i = 0; i < steps; i++) runge_kutta(state, span / steps);
        softmax(state, shares + row * actions);
    }
    printf("\"shares\": [");
    for (int k = 0; k < players; k++) {
        for (int row = 0; row < rows; row++) {
            printf(row ? "],[" : k ? ",[[" : "[[");
            for (int a = first[k]; a < first[k + 1]; a++) printf(a > first[k] ? ",%.17g" : "%.17g", shares[row * actions + a]);
        }
        printf("]]");
    }
    printf("]");
    return 1;
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        printf("{\"keywords\": [\"order\", \"rates\", \"derivatives\"], ");
        if (!simulate(line)) printf("\"declined\": \"too large or too long\"");
        printf("}\n");
        fflush(stdout);
    }
    free(line);
    return 0;
}
