#include "tuner/core/file.hpp"

#include "tests/tuner/core/support.hpp"

namespace vectune {
namespace {

namespace fs = std::filesystem;

TEST(File, IsReplacedWholeAndLeavesNoDraft) {
  const ScratchFolder folder;
  const std::string bytes = std::string(100'000, '\0') + "\r\n";
  write_file(folder / "out", std::string(200'000, 'x'));
  write_file(folder / "out", bytes);
  EXPECT_EQ(read_file(folder / "out", bytes.size()), bytes);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(File, IsWrittenThroughALink) {
  const ScratchFolder folder;
  write_file(folder / "target", "old");
  fs::create_symlink("target", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "target", 9), "new");
}

TEST(File, FailuresNameTheFileAndTheCause) {
  const ScratchFolder folder;
  write_file(folder / "job", "12345");
  EXPECT_TRUE(refused([&] { read_file(folder / "job", 4); }, {"job", "limit of 4"}));
  EXPECT_TRUE(refused([&] { read_file(folder / "gone", 4); }, {"gone", "No such file"}));
  EXPECT_TRUE(refused([&] { read_file(folder.path(), 4); }, {"Is a directory"}));
  EXPECT_TRUE(fails([&] { write_file(folder / "gone/out", "x"); }, ErrorKind::failed,
                    {"gone/out", "No such file"}));
  EXPECT_TRUE(
      fails([&] { write_file(folder.path(), "x"); }, ErrorKind::failed, {"Is a directory"}));
}

}  // namespace
}  // namespace vectune
