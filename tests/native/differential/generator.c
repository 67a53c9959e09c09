// Makes kernels of random expressions and control flow from a grammar in which nothing is
// undefined.
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "differential.h"

enum { MAX_CHOICES = 32, EXPRESSION_DEPTH = 3, STATEMENT_DEPTH = 3, CAPACITY = 1 << 22 };

// $x expands rule x. The first `leaves` choices of a rule do not nest, and end a deep expansion.
typedef struct {
  char name;
  uint32_t leaves;
  const char *choices[MAX_CHOICES];
} Rule;

static const Rule RULES[] = {
    {'U', 4, {"u0", "u1", "u2", "u3"}},
    {'u',
     4,
     {"$U",
      "$U",
      "$#U",
      "(u32)i",
      "($u + $u)",
      "($u - $u)",
      "($u * $u)",
      "($u ^ $u)",
      "($u & $u)",
      "($u | $u)",
      "($u << ($u & 31))",
      "($u >> ($u & 31))",
      "(u32)((int)$u >> ($u & 31))",
      "($u / ($u | 1))",
      "($u % ($u | 1))",
      "(u32)((int)$u / (int)($u % 999 + 1))",
      "(u32)(signed char)$u",
      "(u32)(u16)$u",
      "($c ? $u : $u)",
      "(u32)min((int)$u, (int)$u)",
      "__umulhi($u, $u)",
      "(u32)__popcll($q)",
      "(u32)($q >> 29)",
      "(u32)__float2int_rn($f)",
      "table[$u % 8]",
      "__byte_perm($u, $u, $u)"}},
    {'q',
     2,
     {"q0", "q1", "(u64)$u", "(u64)(s64)(int)$u", "($q + $q)", "($q * $q)", "($q ^ $q)",
      "($q << ($u & 63))", "(u64)((s64)$q >> ($u & 63))", "($q / ($q | 1))", "max($q, $q)",
      "(u64)__double2ll_rd($d)", "($c ? $q : $q)"}},
    {'f',
     3,
     {"f0", "f1", "$#.25F", "($f + $f)", "($f - $f)", "($f * $f)", "($f / $f)", "fmaf($f, $f, $f)",
      "sqrtf(fabsf($f))", "floorf($f)", "(float)(short)$u", "(float)$d", "__fmul_ru($f, $f)",
      "($c ? $f : $f)"}},
    {'d',
     2,
     {"d0", "$#.5", "(double)$f", "(double)(s64)$q", "($d + $d)", "($d * $d)", "($d / $d)",
      "fma($d, $d, $d)", "rint($d)", "__dadd_rz($d, $d)"}},
    {'c',
     2,
     {"($U & 1)", "(i % 3 == 0)", "($u < $u)", "((int)$u >= (int)$u)", "($u % 4 == 1)",
      "((s64)$q < (s64)$q)", "($f < $f)", "!($d >= $d)", "($c && $c)", "($c || $c)"}},
    {'s',
     8,
     {"$U += $u;\n", "$U ^= $u;\n", "$U = $U * 3 + $u;\n", "q0 += $q;\n", "q1 ^= $q;\n",
      "f0 = $f;\nf1 = (short)$u;\n", "d0 = $d;\n", "table[$u % 8] += $u;\n",
      "$U += detour($u, table);\n", "if ($c) {\n$s$s}\n", "if ($c) {\n$s} else {\n$s$s}\n",
      "for (u32 n = $u % 5; n > 0; n--) {\n$s$l$s}\n",
      "{\nu32 n = 0;\ndo {\n$l$s} while (++n < 4 && $c);\n}\n",
      "switch ($u % 5) {\ncase 0: $scase 1: $sbreak;\ncase 3: $sbreak;\ndefault: $s}\n"}},
    {'l', 3, {"if ($c) break;\n", "if ($c) continue;\n", "u0 += n;\n"}},
    // What the whole block must reach together.
    {'t',
     3,
     {"$U += __shfl_xor_sync(~0U, $U, $# % 32);\n", "$U ^= __ballot_sync(~0U, $U & 2);\n",
      "box[threadIdx.x] = $u;\n__syncthreads();\n$U += box[$U % BLOCK_THREADS];\n"
      "__syncthreads();\n"}},
};

static const char PRELUDE[] =
    "__device__ __noinline__ u32 detour(u32 x, u32 *table) {\n"
    "for (; x % 4 != 0; x /= 2) table[x % 8] ^= x;\nreturn x;\n}\n";

static const char BODY[] =
    "__shared__ u32 box[BLOCK_THREADS];\nu32 table[8] = {$#, $#, $#};\n"
    "u32 u0 = in.w[0], u1 = in.w[1], u2 = in.w[2], u3 = i;\nu64 q0 = in.q[0], q1 = in.q[1];\n"
    "float f0 = in.f[0], f1 = in.f[1];\ndouble d0 = in.d[0];\n"
    "$s$s$s$t$s$s$s$tout.put(f0);\nout.put(d0);\n$s$s$s$t"
    "out.put(u0);\nout.put(u1);\nout.put(u2);\nout.put(u3);\nout.put(q0);\nout.put(q1);\n"
    "out.put(f0);\nout.put(d0);\nout.put(table[i % 8]);\n}\n";

typedef struct {
  char *text;
  size_t size;
  uint64_t state;
} Writer;

static void write_text(Writer *writer, const char *text, size_t size) {
  CHECK(writer->size + size < CAPACITY);
  memcpy(writer->text + writer->size, text, size);
  writer->size += size;
}

static void write_number(Writer *writer, const char *format, uint32_t number) {
  char text[64];
  write_text(writer, text, (size_t)snprintf(text, sizeof text, format, (unsigned)number));
}

static const char *choose(Writer *writer, char name, bool may_nest) {
  const Rule *rule = RULES;
  while (rule->name != name) rule++;
  uint32_t count = rule->leaves;
  while (may_nest && count < MAX_CHOICES && rule->choices[count]) count++;
  return rule->choices[next_random(&writer->state) % count];
}

static void expand(Writer *writer, const char *pattern, uint32_t statements, uint32_t expressions) {
  for (; *pattern; pattern++) {
    if (*pattern != '$') {
      write_text(writer, pattern, 1);
      continue;
    }
    char name = *++pattern;
    if (name == '#') {
      write_number(writer, "%u", (uint32_t)(next_random(&writer->state) % 1000));
    } else if (strchr("slt", name)) {
      expand(writer, choose(writer, name, statements < STATEMENT_DEPTH), statements + 1, 0);
    } else {
      expand(writer, choose(writer, name, expressions < EXPRESSION_DEPTH), statements,
             expressions + 1);
    }
  }
}

char *generate_kernels(uint32_t first_seed, uint32_t count) {
  Writer writer = {calloc(CAPACITY, 1), 0, 0};
  CHECK(writer.text != NULL);
  write_text(&writer, PRELUDE, strlen(PRELUDE));
  for (uint32_t seed = first_seed; seed < first_seed + count; seed++) {
    writer.state = seed;
    write_number(&writer, "KERNEL(seed_%u) {\n", seed);
    expand(&writer, BODY, 0, 0);
  }
  return writer.text;
}
