#include "source/rewrite.h"

namespace clgauge::source {

Program Edited(Program program, const std::vector<Edit>& edits) {
  for (std::size_t index = edits.size(); index-- > 0;) {
    const Edit& edit = edits[index];
    program.texts.at(edit.file).replace(edit.offset, edit.length, edit.text);
  }
  return program;
}

}  // namespace clgauge::source
