#include "tests/tools/command_line.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <sstream>

namespace tegula::test {

namespace fs = std::filesystem;

void CommandLine::SetUp() {
  std::string name = testing::TempDir() + "tegula-cli-XXXXXX";
  ASSERT_NE(::mkdtemp(name.data()), nullptr);
  folder_ = name;
  ::setenv("FOLDER", name.c_str(), 1);
  ::setenv("PROGRAMS", fs::path(TEGULA_PROGRAM).parent_path().c_str(), 1);
  ::setenv("EXAMPLES", TEGULA_EXAMPLES_DIR, 1);
  ::setenv("DATA", TEGULA_DATA_DIR, 1);
}

void CommandLine::TearDown() { fs::remove_all(folder_); }

void CommandLine::put(const std::string& name, const std::string& bytes) const {
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
}

std::string CommandLine::get(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

bool CommandLine::exists(const std::string& name) const { return fs::exists(folder_ / name); }

Outcome CommandLine::run(const std::string& command) const {
  put("command.sh", command);
  // The limit turns a hang into a failure of one test.
  const int status =
      std::system(R"(cd "$FOLDER" && PATH="$PROGRAMS:$PATH" timeout 120 sh command.sh </dev/null >stdout 2>stderr)");
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1, .out = get("stdout"), .err = get("stderr")};
}

std::string CommandLine::output_of(const std::string& command) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
  return outcome.out;
}

nlohmann::json CommandLine::json_of(const std::string& command) const {
  return nlohmann::json::parse(output_of(command + " --json"));
}

void CommandLine::expect_failure(const std::string& command, int status, const std::string& words) const {
  SCOPED_TRACE(command);
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, status);
  EXPECT_THAT(outcome.err, testing::HasSubstr(words));
  EXPECT_EQ(outcome.out, "");
}

nlohmann::json CommandLine::solve_illc1033(const std::string& program) const {
  nlohmann::json summary =
      json_of(program + R"( solve "$DATA/illc1033.mtx" "$DATA/illc1033_rhs1.mtx" -o x.txt --check)");
  expect_accurate(summary, 3);
  EXPECT_EQ(summary.at("rank"), 320);
  const std::vector<double> x = numbers(get("x.txt"));
  EXPECT_EQ(x.size(), 320U);
  // From dgels. The condition number is 2e4.
  const double length = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
  EXPECT_THAT((std::vector{x.at(0), x.at(319), length}),
              are_near({348.391403589351, -186.873495217216, 10302.3151992465}, 1e-7));
  return summary;
}

bool has_real_files() { return fs::exists(fs::path(TEGULA_DATA_DIR) / "illc1033.mtx"); }

std::vector<double> numbers(const std::string& text) {
  std::vector<double> values;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#') || line.starts_with('%')) continue;
    std::ranges::replace_if(line, [](char letter) { return letter == ',' || letter == 'j'; }, ' ');
    std::istringstream cells(line);
    for (double value = 0; cells >> value;) values.push_back(value);
  }
  return values;
}

std::vector<double> moduli(const std::string& text) {
  std::vector<double> values = numbers(text);
  for (double& value : values) value = std::abs(value);
  return values;
}

std::string min_matrix(int rows, int cols) {
  std::string text;
  for (int i = 1; i <= rows; ++i) {
    for (int j = 1; j <= cols; ++j) text += fmt::format("{}.0{}", std::min(i, j), j == cols ? '\n' : ' ');
  }
  return text;
}

void expect_accurate(const nlohmann::json& summary, std::size_t count) {
  EXPECT_EQ(summary.at("residuals").size(), count) << summary;
  for (const auto& ratio : summary.at("residuals")) EXPECT_LT(ratio.get<double>(), 30) << summary;
}

}  // namespace tegula::test
