#include "mpitwin/topology/formats/dot_syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <unordered_map>
#include <utility>

#include "mpitwin/base/limits.hpp"
#include "mpitwin/base/text.hpp"
#include "mpitwin/topology/formats/formats.hpp"

namespace mpitwin::topology {
namespace {

struct DotToken {
  enum class Kind { end, mark, word, quoted, unclosed };
  Kind kind = Kind::end;
  std::string text;
  std::size_t line = 0;

  bool is_name() const { return kind == Kind::word || kind == Kind::quoted; }
  /// Keywords are in any letter case.
  bool is(std::string_view expected) const {
    return (kind == Kind::mark || kind == Kind::word) && lower_case(text) == expected;
  }
};

class DotLexer {
 public:
  explicit DotLexer(std::string_view text) : rest_(text) {}

  DotToken next() {
    skip_blanks();
    DotToken token{DotToken::Kind::end, "", line_};
    if (rest_.empty()) return token;
    if (rest_.front() == '"') return read_quoted();
    if (rest_.front() == '<') return read_html();
    const std::size_t length = word_length();
    token.kind = length > 0 ? DotToken::Kind::word : DotToken::Kind::mark;
    token.text = take(length > 0 ? length : 1 + (is_edge_at(0) ? 1 : 0));
    return token;
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    for (std::size_t next = 1; next <= taken.size(); ++next) {
      if (rest_[next - 1] == '\n' || (rest_[next - 1] == '\r' && rest_.substr(next, 1) != "\n"))
        ++line_;
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_blanks() {
    for (;;) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with("//") || rest_.starts_with('#'))
        take(rest_.find_first_of("\r\n"));
      else if (rest_.starts_with("/*"))
        take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
      else
        return;
    }
  }

  bool is_edge_at(std::size_t position) const {
    return rest_.substr(position, 2) == "--" || rest_.substr(position, 2) == "->";
  }

  /// More than Graphviz allows unquoted, since host names hold dots and dashes.
  std::size_t word_length() const {
    std::size_t length = 0;
    for (; length < rest_.size() && !is_edge_at(length); ++length) {
      const auto letter = static_cast<unsigned char>(rest_[length]);
      if (std::isalnum(letter) == 0 && letter < 0x80 && letter != '_' && letter != '.' &&
          letter != '-')
        break;
    }
    return length;
  }

  DotToken read_quoted() {
    DotToken token{DotToken::Kind::unclosed, "", line_};
    for (take(1); !rest_.empty() && rest_.front() != '"';) {
      if (rest_.starts_with("\\\"") || rest_.starts_with("\\\\"))
        token.text += take(2).back();
      else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n"))
        take(rest_.find('\n') + 1);
      else
        token.text += take(1);
    }
    if (!take(1).empty()) token.kind = DotToken::Kind::quoted;
    return token;
  }

  DotToken read_html() {
    DotToken token{DotToken::Kind::unclosed, "", line_};
    for (int depth = 0; !rest_.empty() && token.kind == DotToken::Kind::unclosed;) {
      token.text += take(1);
      if (token.text.back() == '<') ++depth;
      if (token.text.back() == '>' && --depth == 0) token.kind = DotToken::Kind::quoted;
    }
    return token;
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

class DotParser {
 public:
  DotParser(std::string_view text, Findings& findings)
      : lexer_(text), token_(lexer_.next()), findings_(findings) {}

  DotGraph parse() {
    is_strict_ = accept("strict");
    graph_.is_directed = accept("digraph");
    if (!graph_.is_directed) expect("graph");
    if (token_.is_name()) name();
    block({}, 0);
    if (token_.kind != DotToken::Kind::end) fail("the end of the file");
    return std::move(graph_);
  }

 private:
  using Members = std::vector<std::size_t>;
  struct Defaults {
    Props node;
    Props edge;
  };

  [[noreturn]] void fail(std::string_view expected) {
    std::string found = fmt::format("'{:.40}'", token_.text);
    if (token_.kind == DotToken::Kind::end) found = "the end of the file";
    if (token_.kind == DotToken::Kind::unclosed) found = "a string that never ends";
    findings_.stop(token_.line, fmt::format("expected {}, not {}", expected, found));
  }

  bool accept(std::string_view text) {
    if (!token_.is(text)) return false;
    token_ = lexer_.next();
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) fail(fmt::format("'{}'", text));
  }

  std::string name() {
    std::string text;
    do {
      if (!token_.is_name()) fail("a name");
      text += std::exchange(token_, lexer_.next()).text;
    } while (accept("+"));
    return text;
  }

  void read_attributes(Props& into) {
    while (accept("[")) {
      while (!accept("]")) {
        const std::string key = lower_case(name());
        into[key] = accept("=") ? name() : "true";
        if (!accept(",")) accept(";");
      }
    }
  }

  Members block(Defaults defaults, int depth) {
    if (depth > limits::nesting)
      findings_.stop(token_.line, fmt::format("subgraphs nest more than {} deep", limits::nesting));
    expect("{");
    Members members;
    Props unused;
    while (!accept("}")) {
      if (accept("graph"))
        read_attributes(unused);
      else if (accept("node"))
        read_attributes(defaults.node);
      else if (accept("edge"))
        read_attributes(defaults.edge);
      else if (!accept(";"))
        statement(defaults, depth, members);
    }
    std::set<std::size_t> seen;
    std::erase_if(members, [&seen](std::size_t node) { return !seen.insert(node).second; });
    return members;
  }

  /// A subgraph, or nodes with commas between them.
  Members operand(const Defaults& defaults, int depth) {
    if (accept("subgraph") && token_.is_name()) name();
    if (token_.is("{")) return block(defaults, depth + 1);
    Members nodes;
    do {
      const std::size_t line = token_.line;
      const auto [entry, is_new] = positions_.emplace(name(), graph_.nodes.size());
      if (is_new) graph_.nodes.push_back({entry->first, line, defaults.node});
      nodes.push_back(entry->second);
      while (accept(":")) name();  // a port
    } while (accept(","));
    return nodes;
  }

  void statement(const Defaults& defaults, int depth, Members& members) {
    if (token_.is_name() && DotLexer(lexer_).next().is("=")) {
      name();  // an attribute of the graph
      expect("=");
      name();
      return;
    }
    const std::size_t line = token_.line;
    std::vector<Members> chain{operand(defaults, depth)};
    while (accept(graph_.is_directed ? "->" : "--")) chain.push_back(operand(defaults, depth));
    if (token_.is("->") || token_.is("--"))
      fail(graph_.is_directed ? "'->' in a digraph" : "'--' in a graph");

    for (const Members& part : chain) members.insert(members.end(), part.begin(), part.end());
    Props attributes = chain.size() == 1 ? Props{} : defaults.edge;
    read_attributes(attributes);
    for (const std::size_t node : chain.size() == 1 ? chain.front() : Members{}) {
      for (const auto& [key, value] : attributes) graph_.nodes[node].attributes[key] = value;
    }
    for (std::size_t step = 1; step < chain.size(); ++step)
      add_edges(chain[step - 1], chain[step], line, attributes);
  }

  void add_edges(const Members& tails, const Members& heads, std::size_t line,
                 const Props& attributes) {
    if (graph_.edges.size() + tails.size() * heads.size() > most_cables)
      findings_.stop(line, fmt::format("there are more than {} edges", most_cables));
    for (const std::size_t tail : tails) {
      for (const std::size_t head : heads) {
        const bool keeps_order = graph_.is_directed || tail < head;
        if (!is_strict_ ||
            joined_.emplace(keeps_order ? tail : head, keeps_order ? head : tail).second)
          graph_.edges.push_back({tail, head, line, attributes});
      }
    }
  }

  DotLexer lexer_;
  DotToken token_;
  Findings& findings_;
  DotGraph graph_;
  bool is_strict_ = false;
  std::unordered_map<std::string, std::size_t> positions_;
  std::set<std::pair<std::size_t, std::size_t>> joined_;
};

}  // namespace

bool looks_like_dot(std::string_view text) {
  const DotToken first = DotLexer(text).next();
  return (first.is("strict") || first.is("graph") || first.is("digraph")) &&
         text.find('{') != std::string_view::npos;
}

DotGraph parse_dot(std::string_view text, Findings& findings) {
  return DotParser(text, findings).parse();
}

}  // namespace mpitwin::topology
