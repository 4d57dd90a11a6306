#include "source/frontend/parse.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <filesystem>
#include <memory>
#include <utility>

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "source/frontend/files.h"
#include "support/text.h"

namespace clgauge::source {
namespace {

constexpr const char* kOwnFolder = "/clgauge-source";

bool IsMacro(std::string_view option) { return option.starts_with("-D") || option.starts_with("-U"); }

// One word for each option: "-D N=4" gives "-DN=4".
std::vector<std::string> SplitOptions(const std::string& text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  std::vector<std::string> options;
  for (const char* word : words) {
    if (options.empty() || (options.back() != "-D" && options.back() != "-U")) options.emplace_back();
    options.back() += word;
  }
  return options;
}

// Those of the build's options that change what the source means.
std::vector<std::string> MeaningfulOptions(const Program& program) {
  std::vector<std::string> options = SplitOptions(program.options);
  std::erase_if(options, [](const std::string& option) {
    return !IsMacro(option) && !option.starts_with("-cl-std=") && option != "-cl-single-precision-constant" &&
           option != "-cl-fast-relaxed-math";
  });
  return options;
}

std::vector<std::string> DeviceOptions(const Device& device, bool has_features) {
  std::string extensions = "-cl-ext=-all";
  std::vector<std::string> options{fmt::format("-D__OPENCL_VERSION__={}", device.interface_version)};
  for (const std::string& extension :
       Split(device.extensions + ' ' + (has_features ? device.features : ""), ' ')) {
    if (extension.empty()) continue;
    extensions += ",+" + extension;
    options.push_back("-D" + extension);  // Clang defines only those that it knows
  }
  if (device.has_fp64) extensions += ",+cl_khr_fp64,+__opencl_c_fp64";
  if (device.has_images) extensions += ",+__opencl_c_images";
  if (device.Has("cl_khr_3d_image_writes")) extensions += ",+__opencl_c_3d_image_writes";
  options.emplace_back(device.has_images ? "-D__IMAGE_SUPPORT__" : "-U__IMAGE_SUPPORT__");
  if (device.nvidia_compute_capability > 0) options.emplace_back("-D__NV_CL_C_VERSION=120");
  // With the first two defined, Clang's header claims every extension that SPIR can express.
  options.insert(options.end(), {"-U__SPIR__", "-U__SPIR64__", "-Xclang", extensions});
  return options;
}

bool HasText(const Program& program, std::string_view part) {
  return std::ranges::any_of(program.texts,
                             [&](const auto& file) { return file.second.find(part) != std::string::npos; });
}

std::vector<std::string> Arguments(const Program& program, const Device& device, int language) {
  std::vector<std::string> words{"-xcl", "--target=spir64",
                                 fmt::format("-cl-std=CL{}.{}", language / 100, language / 10 % 10),
                                 "-nostdinc", "-isystem", kOwnFolder, "-w", "-fno-caret-diagnostics",
                                 // Errors since Clang 15 and 16, which drivers' older compilers let pass.
                                 "-Wno-int-conversion", "-Wno-implicit-int", "-I" + PathOf("")};
  // Only Clang's long header declares Intel's and AMD's built-ins, and it is slow to read.
  if (HasText(program, "intel_") || HasText(program, "amd_"))
    words.insert(words.end(), {"-include", "opencl-c.h"});
  for (const std::string& folder : program.include_folders) words.push_back("-I" + PathOf(folder));
  const bool has_features = language >= 300 || program.options.find("-cl-std=CL3") != std::string::npos;
  for (const std::vector<std::string>& more :
       {DeviceOptions(device, has_features), MeaningfulOptions(program)}) {
    words.insert(words.end(), more.begin(), more.end());
  }
  return words;
}

class FirstError : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level < clang::DiagnosticsEngine::Error || !message.empty()) return;
    diagnostic.FormatDiagnostic(message);
    location = diagnostic.getLocation();
  }

  llvm::SmallString<0> message;
  clang::SourceLocation location;
};

// Keeps the tokens that the parser is given, and the pragmas that it is not.
class TokenRecorder : public clang::PPCallbacks {
 public:
  TokenRecorder(const clang::Preprocessor& preprocessor, std::vector<Token>& tokens)
      : preprocessor_(&preprocessor), sources_(&preprocessor.getSourceManager()), tokens_(&tokens) {}

  void PragmaDirective(clang::SourceLocation location, clang::PragmaIntroducerKind introducer) override {
    if (introducer != clang::PIK_HashPragma || sources_->isInSystemHeader(location)) return;
    const char* start = sources_->getCharacterData(location);
    const llvm::StringRef line(start, std::strcspn(start, "\r\n/"));
    if (line.contains("OPENCL") || line.contains("pack") || line.contains("STDC")) {
      tokens_->push_back({.location = location, .text = line.str(), .kind = Token::Kind::kPragma});
    }
  }

  void Record(const clang::Token& token) {
    if (token.is(clang::tok::eof) || sources_->isInSystemHeader(token.getLocation())) return;
    if (token.is(clang::tok::annot_pragma_loop_hint)) RecordLoopHint(token);
    if (token.isAnnotation()) return;
    tokens_->push_back({.location = token.getLocation(),
                        .text = TextOf(token),
                        .follows_space = token.hasLeadingSpace() || token.isAtStartOfLine()});
  }

 private:
  void RecordLoopHint(const clang::Token& token) {
    const auto* hint = static_cast<const clang::PragmaLoopHintInfo*>(token.getAnnotationValue());
    std::string text = "#pragma " + preprocessor_->getSpelling(hint->PragmaName);
    if (!text.ends_with("unroll")) return;
    for (const clang::Token& word : hint->Toks) {
      if (word.isNot(clang::tok::eof)) text += ' ' + preprocessor_->getSpelling(word);
    }
    tokens_->push_back({.location = token.getLocation(), .text = text, .kind = Token::Kind::kUnrollPragma});
  }

  // Where a token stands in the body of the outermost of OpenCL's own macros that it comes from, if any.
  clang::SourceLocation InOwnMacro(clang::SourceLocation at) const {
    clang::SourceLocation found;
    while (at.isMacroID() && sources_->isInSystemHeader(sources_->getSpellingLoc(at))) {
      const bool is_argument = sources_->isMacroArgExpansion(at);
      if (!is_argument) found = at;
      at = is_argument ? sources_->getImmediateSpellingLoc(at)
                       : sources_->getImmediateExpansionRange(at).getBegin();
    }
    return found;
  }

  // The first token of one of OpenCL's own macros gets the macro's name, and the others no text.
  std::string TextOf(const clang::Token& token) {
    const clang::SourceLocation at = InOwnMacro(token.getLocation());
    const clang::CharSourceRange use =
        at.isValid() ? sources_->getImmediateExpansionRange(at) : clang::CharSourceRange();
    const bool continues = std::exchange(last_use_, use.getBegin()) == use.getBegin();
    if (at.isInvalid()) return preprocessor_->getSpelling(token);
    const std::string name =
        clang::Lexer::getImmediateMacroName(at, *sources_, preprocessor_->getLangOpts()).str();
    if (use.getBegin() == use.getEnd()) return continues ? "" : name;
    if (!name.starts_with("as_")) return preprocessor_->getSpelling(token);
    if (continues) return "";
    return token.is(clang::tok::r_paren) ? ")" : name + '(';
  }

  const clang::Preprocessor* preprocessor_;
  const clang::SourceManager* sources_;
  std::vector<Token>* tokens_;
  clang::SourceLocation last_use_;
};

struct Parsing {
  const Program& program;
  const Device& device;
  const std::function<void(const Unit&)>& use;
  std::vector<Token> tokens;
  FirstError error;
  // Clang is built without exceptions, so none may pass through it.
  std::exception_ptr thrown =
      std::make_exception_ptr(Decline("Clang does not take the options '{}'", program.options));
};

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(Parsing& parsing) : parsing_(&parsing) {}

  void HandleTranslationUnit(clang::ASTContext& context) override try {
    const Unit unit(context, parsing_->program, parsing_->device, std::move(parsing_->tokens));
    if (!parsing_->error.message.empty()) {
      const Line line = unit.LineOf(parsing_->error.location);
      throw Decline("{}:{}: {}", line.file, line.number, parsing_->error.message.str().str());
    }
    parsing_->use(unit);
    parsing_->thrown = nullptr;
  } catch (...) {
    parsing_->thrown = std::current_exception();
  }

 private:
  Parsing* parsing_;
};

class Action : public clang::ASTFrontendAction {
 public:
  explicit Action(Parsing& parsing) : parsing_(&parsing) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getDiagnostics().setClient(&parsing_->error, /*ShouldOwnClient=*/false);
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    auto recorder = std::make_unique<TokenRecorder>(preprocessor, parsing_->tokens);
    preprocessor.setTokenWatcher([to = recorder.get()](const clang::Token& token) { to->Record(token); });
    preprocessor.addPPCallbacks(std::move(recorder));
    return std::make_unique<Consumer>(*parsing_);
  }

 private:
  Parsing* parsing_;
};

}  // namespace

std::string WithoutMacros(const std::string& options) {
  std::vector<std::string> words = SplitOptions(options);
  std::erase_if(words, IsMacro);
  return Join(words, " ");
}

void Parse(const Program& program, const Device& device, const std::function<void(const Unit&)>& use) {
  std::string main_text;
  for (const std::string& file : program.files) main_text += fmt::format("#include \"{}\"\n", PathOf(file));
  main_text += program.epilogue;
  const std::string main_file = fmt::format("{}/program.cl", kOwnFolder);
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto add = [&](const std::string& path, std::string_view text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  };
  add(main_file, main_text);
  for (const auto& [name, text] : FrontEndFiles()) add(fmt::format("{}/{}", kOwnFolder, name), text);
  for (const auto& [name, text] : program.texts) add(PathOf(name), text);

  // Source that is valid OpenCL C 1.2, and does not ask for its version, is read as that. So it has no
  // generic pointers, whose address space the analyses could not tell.
  const bool has_choice =
      device.default_language > 120 && program.options.find("-cl-std=") == std::string::npos;
  const bool asks = HasText(program, "__OPENCL_C_VERSION__") || HasText(program, "__opencl_c_");
  for (int language = has_choice && asks ? device.default_language : 120;;
       language = device.default_language) {
    Parsing parsing{program, device, use};
    clang::tooling::runToolOnCodeWithArgs(std::make_unique<Action>(parsing), main_text, memory,
                                          Arguments(program, device, language), main_file);
    if (!parsing.thrown) return;
    if (parsing.error.message.empty() || !has_choice || language == device.default_language)
      std::rethrow_exception(parsing.thrown);
  }
}

}  // namespace clgauge::source
