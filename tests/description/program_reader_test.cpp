#include "description/program_reader.h"

#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "opencl/session.h"
#include "tests/description/project.h"

namespace clgauge::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kKernel = "\nkernel void k(global int* y) { *y = VALUE; }\n";

opencl::Source SourceIn(const Project& project, std::string_view options = "") {
  return opencl::SourceOf(ReadProgram(project.folder(), {"k.cl"}, options, &Context()));
}

TEST(ProgramReader, FindsAHeaderHoweverItIsIncluded) {
  for (const std::string start :
       {"constant char s[] = \"data/*.bin\";\n#include \"v.h\"",
        "constant char c = '\"'; /* \" */\n#include \"v.h\"", "// not a /* comment\n#include \"v.h\"",
        "/* a\ncomment */ # /* and */ include /* more */ <v.h>", "#inc\\\r\nlude \\\n\"v.h\"",
        "#if __has_include(\"v.h\")\n#include \"v.h\"\n#endif",
        "#define NAME \"v.h\"\n#if 0\n#include MISSING\n#else\n#include NAME\n#endif",
        "#define QUOTE(x) #x\n#define HEADER(x) QUOTE(x.h)\n#include HEADER(v)"}) {
    const Project project(start + std::string(kKernel));
    project.Write("my headers/v.h", "#define VALUE 12345");
    const opencl::Source source = SourceIn(project, "-I \"my headers\"");
    EXPECT_THAT(source.text, HasSubstr("12345")) << start;
    EXPECT_EQ(source.options, "");
  }
}

TEST(ProgramReader, SkipsWhatOnlyLooksLikeAnInclude) {
  const Project project("// a comment \\\n#include \"v.h\"\n/*\n#include \"v.h\" */");
  project.Write("v.h", "12345");
  EXPECT_THAT(SourceIn(project).text, Not(HasSubstr("12345")));
}

TEST(ProgramReader, GivesTheSameSourceWhereverTheFoldersAre) {
  const auto read = [] {
    const Project project("#include <v.h>" + std::string(kKernel));
    const Project library("");
    library.Write("include/v.h", "#include \"../value.h\"");
    library.Write("value.h", "#define VALUE 12345");
    return SourceIn(project, fmt::format("-DA=1 -I'{}' -DB", (library.folder() / "include").string()));
  };
  const opencl::Source source = read();
  EXPECT_THAT(source.text, HasSubstr("12345"));
  EXPECT_EQ(source.options, "-DA=1 -DB");
  EXPECT_EQ(source.Hash(), read().Hash());
}

TEST(ProgramReader, FilesOfOneExternalFolderShareItsHeaders) {
  const Project project("");
  const Project library("#include \"v.h\"");
  library.Write("more.cl", "#include \"v.h\"" + std::string(kKernel));
  library.Write("v.h", "#pragma once\nconstant int VALUE = 1;");
  const Program program = ReadProgram(
      project.folder(), {(library.folder() / "k.cl").string(), (library.folder() / "more.cl").string()}, "",
      &Context());
  EXPECT_EQ(program.texts.size(), 3);
  EXPECT_NO_THROW(Context().session().Build(opencl::SourceOf(program)));
}

TEST(ProgramReader, AMacroFromTheOptionsPicksTheHeader) {
  const Project project("#define QUOTE(x) #x\n#define HEADER(x) QUOTE(x)\n#include HEADER(NAME)" +
                        std::string(kKernel));
  project.Write("one.h", "#define VALUE 1");
  project.Write("two.h", "#define VALUE 2");
  EXPECT_TRUE(
      project.Verifies("options = '-DNAME=two.h'\nbuffers.y.count = 1\nrun = { kernel = 'k', global = 1 }\n"
                       "check = { buffer = 'y', expect = 2 }"));
}

}  // namespace
}  // namespace clgauge::test
