#include "codonbayes/report/page.hpp"

#include <string_view>

namespace codonbayes {
namespace {

/// `page/head.html` with its style and scripts.
constexpr const char* kHead =
#include "head.inc"
    ;

/// For the text of an element, or an attribute in double quotes.
void append_escaped(std::string& page, std::string_view text) {
  for (const char letter : text) {
    if (letter == '&') {
      page += "&amp;";
    } else if (letter == '<') {
      page += "&lt;";
    } else if (letter == '"') {
      page += "&quot;";
    } else {
      page += letter;
    }
  }
}

}  // namespace

std::string report_page(const std::map<std::string, std::string, std::less<>>& files) {
  std::string page = kHead;
  for (const auto& [name, text] : files) {
    if (!name.ends_with(".tsv")) continue;
    page += "<div hidden data-table=\"";
    append_escaped(page, name);
    page += "\">";
    append_escaped(page, text);
    page += "</div>\n";
  }
  return page + "</body>\n</html>\n";
}

}  // namespace codonbayes
