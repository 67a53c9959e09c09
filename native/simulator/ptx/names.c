// The symbol table. Scopes are numbered and never reused, so nothing is ever removed from it.
#include <stdlib.h>

#include "parser.h"

static uint32_t *bucket_for(const Parser *parser, uint32_t scope, Text name, bool range) {
  uint32_t hash = (scope * 2 + range) * UINT32_C(0x9e3779b1);
  for (uint32_t i = 0; i < name.size; i++) hash = (hash ^ (uint8_t)name.start[i]) * 16777619U;
  for (hash ^= hash >> 15;; hash++) {
    uint32_t *bucket = &parser->buckets[hash & (parser->bucket_count - 1)];
    if (*bucket == 0) return bucket;
    const Symbol *symbol = &parser->symbols.items[*bucket - 1];
    if (symbol->scope == scope && (symbol->kind == SYMBOL_REGISTER_RANGE) == range &&
        symbol->name.size == name.size && memcmp(symbol->name.start, name.start, name.size) == 0) {
      return bucket;
    }
  }
}

static uint32_t *bucket_of(const Parser *parser, const Symbol *symbol) {
  return bucket_for(parser, symbol->scope, symbol->name, symbol->kind == SYMBOL_REGISTER_RANGE);
}

static void make_room(Parser *parser) {
  if (parser->symbols.count < parser->bucket_count / 2) return;
  if (parser->symbols.count >= MAX_SYMBOLS) {
    INVALID(parser, "the module has more than %d names", MAX_SYMBOLS);
  }
  free(parser->buckets);
  parser->bucket_count = parser->bucket_count ? parser->bucket_count * 2 : 256;
  parser->buckets = calloc(parser->bucket_count, sizeof *parser->buckets);
  if (!parser->buckets) ptx_refuse(parser, PTX_LOAD_NO_MEMORY, "out of host memory");
  for (uint32_t i = 0; i < parser->symbols.count; i++) {
    *bucket_of(parser, &parser->symbols.items[i]) = i + 1;
  }
}

static Symbol *insert(Parser *parser, Symbol symbol) {
  make_room(parser);
  uint32_t *bucket = bucket_of(parser, &symbol);
  if (*bucket != 0) INVALID(parser, "'%.*s' is defined twice", SHOWN(symbol.name));
  Symbol *added = APPEND(parser, parser->symbols);
  *added = symbol;
  *bucket = parser->symbols.count;
  return added;
}

static Symbol *find_exact(const Parser *parser, uint32_t scope, Text name, bool range) {
  uint32_t entry = parser->buckets ? *bucket_for(parser, scope, name, range) : 0;
  return entry ? &parser->symbols.items[entry - 1] : NULL;
}

// A member of %r<100> gets its slot when it is first used, so a huge range costs nothing.
static Symbol *find_in_range(Parser *parser, uint32_t scope, Text name) {
  Text stem = name;
  uint32_t number = 0;
  for (uint32_t weight = 1; stem.size > 1 && weight < 1000000000; weight *= 10) {
    char last = stem.start[stem.size - 1];
    if (last < '0' || last > '9') break;
    number += weight * (uint32_t)(last - '0');
    stem.size--;
    const Symbol *range = find_exact(parser, scope, stem, true);
    if (range && number < range->size && (last != '0' || weight == 1)) {
      return insert(parser, (Symbol){name, scope, SYMBOL_REGISTER, parser->next_slot++,
                                     type_bits(range->type), range->type});
    }
  }
  return NULL;
}

Symbol *ptx_find_symbol(Parser *parser, uint32_t scope, Text name) {
  for (;; scope = parser->scope_parents.items[scope - 1]) {
    Symbol *symbol = find_exact(parser, scope, name, false);
    if (!symbol) symbol = find_in_range(parser, scope, name);
    if (symbol || scope == 0) return symbol;
  }
}

Symbol *ptx_find_symbol_here(Parser *parser, Text name) {
  return find_exact(parser, parser->scope, name, false);
}

void ptx_define(Parser *parser, Symbol symbol) {
  symbol.scope = parser->scope;
  insert(parser, symbol);
}

void ptx_enter_scope(Parser *parser) {
  *APPEND(parser, parser->scope_parents) = parser->scope;
  parser->scope = parser->scope_parents.count;
}

void ptx_leave_scope(Parser *parser) {
  parser->scope = parser->scope_parents.items[parser->scope - 1];
}
