// The decisions that take look-ahead: where a statement or an unclosed bracket ends, and whether `{` opens a region.

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

#include <string.h>

enum Token { STATEMENT_START, STATEMENT_END, REGION_START, UNCLOSED, ERROR_RECOVERY };

// The indentation of each statement that is still open, outermost first.
typedef struct {
    unsigned depth;
    uint8_t indents[TREE_SITTER_SERIALIZATION_BUFFER_SIZE];
} Scanner;

// The white space between two tokens.
typedef struct {
    bool has_newline;
    unsigned width; // after the last newline
} Gap;

typedef struct {
    char start[12];
    bool has_dot;
} Word;

static bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }

static bool is_letter(int32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

static bool is_space(int32_t c) { return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xa0 || c == 0xfeff; }

static bool is_one_of(int32_t c, const char *set) { return c > 0 && c < 128 && strchr(set, c); }

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static bool eat(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    advance(lexer);
    return true;
}

// With `skip`, the token starts after the space.
static Gap read_space(TSLexer *lexer, Gap gap, bool skip) {
    for (; is_space(lexer->lookahead); lexer->advance(lexer, skip)) {
        gap = lexer->lookahead == '\n' ? (Gap){true, 0} : (Gap){gap.has_newline, gap.width + 1};
    }
    return gap;
}

static Gap read_space_and_comments(TSLexer *lexer, Gap gap) {
    gap = read_space(lexer, gap, false);
    while (eat(lexer, '/') && eat(lexer, '/')) {
        while (!lexer->eof(lexer) && lexer->lookahead != '\n') advance(lexer);
        gap = read_space(lexer, gap, false);
    }
    return gap;
}

static void read_blanks(TSLexer *lexer) {
    while (lexer->lookahead != '\n' && is_space(lexer->lookahead)) advance(lexer);
}

static Word read_word(TSLexer *lexer) {
    Word word = {{0}, false};
    for (unsigned length = 0;; length++, advance(lexer)) {
        int32_t c = lexer->lookahead;
        if (!is_letter(c) && !is_digit(c) && !is_one_of(c, "$.-")) return word;
        if (length + 1 < sizeof word.start) word.start[length] = (char)c;
        word.has_dot |= c == '.';
    }
}

// `"name"(`
static bool at_generic_operation(TSLexer *lexer) {
    advance(lexer);
    while (!eat(lexer, '"')) {
        eat(lexer, '\\');
        if (lexer->eof(lexer) || lexer->lookahead == '\n') return false;
        advance(lexer);
    }
    read_space(lexer, (Gap){0}, false);
    return lexer->lookahead == '(';
}

// `%a, %b:2 =`, but not the binding `%a = %b`.
static bool at_results(TSLexer *lexer) {
    do {
        read_space(lexer, (Gap){0}, false);
        if (!eat(lexer, '%')) return false;
        read_word(lexer);
        read_blanks(lexer);
        if (eat(lexer, ':')) {
            read_blanks(lexer);
            while (is_digit(lexer->lookahead)) advance(lexer);
        }
        read_space(lexer, (Gap){0}, false);
    } while (eat(lexer, ','));
    if (!eat(lexer, '=')) return false;
    read_blanks(lexer);
    return is_letter(lexer->lookahead) || is_one_of(lexer->lookahead, "\"\n/");
}

// `^name(...):`, but not the successor `^name(...)`.
static bool at_block(TSLexer *lexer) {
    advance(lexer);
    read_word(lexer);
    read_blanks(lexer);
    for (unsigned depth = eat(lexer, '('); depth > 0 && !lexer->eof(lexer) && lexer->lookahead != '^'; advance(lexer)) {
        depth += (lexer->lookahead == '(') - (lexer->lookahead == ')');
    }
    read_blanks(lexer);
    return lexer->lookahead == ':';
}

static bool at_alias_definition(TSLexer *lexer) {
    advance(lexer);
    read_word(lexer);
    read_blanks(lexer);
    return lexer->lookahead == '=';
}

// A word without a dialect may be an op (`return`) or a clause of the op above (`ins(...)`, `else {`).
static bool at_operation_name(TSLexer *lexer, bool is_indented) {
    static const char *const clauses[] = {"attributes", "case", "default", "do", "else", "loc"};
    Word word = read_word(lexer);
    if (word.has_dot) return true;
    if (is_indented || is_one_of(lexer->lookahead, "(<[,:)]>")) return false;
    for (unsigned i = 0; i < sizeof clauses / sizeof *clauses; i++) {
        if (strcmp(word.start, clauses[i]) == 0) return false;
    }
    read_blanks(lexer);
    return !is_one_of(lexer->lookahead, "=(");
}

static bool at_statement_end(TSLexer *lexer, Gap gap, unsigned indent) {
    if (lexer->eof(lexer) || lexer->lookahead == '}') return true;
    if (!gap.has_newline) return false;
    switch (lexer->lookahead) {
        case '%': return at_results(lexer);
        case '"': return at_generic_operation(lexer);
        case '^': return at_block(lexer);
        case '#':
        case '!': return at_alias_definition(lexer);
        default: return is_letter(lexer->lookahead) && at_operation_name(lexer, gap.width > indent);
    }
}

// Whether what follows a `{` is operations, and not a dictionary's entries.
static bool at_region_body(TSLexer *lexer) {
    Gap gap = read_space_and_comments(lexer, (Gap){0});
    switch (lexer->lookahead) {
        case '^': return true;
        case '%': return at_results(lexer);
        case '"': return at_generic_operation(lexer);
    }
    if (!is_letter(lexer->lookahead)) return gap.has_newline && (lexer->lookahead == '}' || lexer->eof(lexer));
    Word word = read_word(lexer);
    read_space_and_comments(lexer, (Gap){0});
    if (is_one_of(lexer->lookahead, "=,")) return false;
    if (lexer->lookahead == ':') return word.has_dot;
    // `{ return }` and `{inbounds}` differ only in how people space them.
    return lexer->lookahead != '}' || gap.has_newline || gap.width > 0;
}

static bool start_statement(Scanner *scanner, TSLexer *lexer, Gap gap) {
    if (!is_letter(lexer->lookahead) && !is_one_of(lexer->lookahead, "%\"#!")) return false;
    if (scanner->depth == sizeof scanner->indents) return false;
    bool starts_line = gap.has_newline || scanner->depth == 0;
    scanner->indents[scanner->depth++] = starts_line && gap.width < UINT8_MAX ? gap.width : UINT8_MAX;
    lexer->result_symbol = STATEMENT_START;
    return true;
}

static bool end_statement(Scanner *scanner, TSLexer *lexer) {
    if (scanner->depth > 0) scanner->depth--;
    lexer->result_symbol = STATEMENT_END;
    return true;
}

bool tree_sitter_ir_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    Scanner *scanner = payload;
    if (valid[ERROR_RECOVERY]) return false;
    if (valid[STATEMENT_START]) {
        Gap gap = read_space(lexer, (Gap){0}, true);
        lexer->result_symbol = UNCLOSED;
        return lexer->eof(lexer) ? valid[UNCLOSED] : start_statement(scanner, lexer, gap);
    }

    // A statement ends at its last token, before the space and comments that are read to find that out.
    lexer->mark_end(lexer);
    Gap gap = read_space(lexer, (Gap){0}, true);
    bool after_comment = lexer->lookahead == '/';
    gap = read_space_and_comments(lexer, gap);
    if (eat(lexer, '{')) {
        if (eat(lexer, '-')) return valid[STATEMENT_END] && lexer->lookahead == '#' && end_statement(scanner, lexer);
        lexer->mark_end(lexer);
        lexer->result_symbol = REGION_START;
        return valid[REGION_START] && !after_comment && at_region_body(lexer);
    }
    unsigned indent = scanner->depth > 0 ? scanner->indents[scanner->depth - 1] : 0;
    if (valid[STATEMENT_END]) return at_statement_end(lexer, gap, indent) && end_statement(scanner, lexer);
    lexer->result_symbol = UNCLOSED;
    return valid[UNCLOSED] && (!gap.has_newline || gap.width <= indent) && at_statement_end(lexer, gap, indent);
}

void *tree_sitter_ir_external_scanner_create(void) { return ts_calloc(1, sizeof(Scanner)); }

void tree_sitter_ir_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_ir_external_scanner_serialize(void *payload, char *buffer) {
    Scanner *scanner = payload;
    memcpy(buffer, scanner->indents, scanner->depth);
    return scanner->depth;
}

void tree_sitter_ir_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    Scanner *scanner = payload;
    scanner->depth = length;
    if (length > 0) memcpy(scanner->indents, buffer, length);
}
