// pack_shipped IMAGE [DUMP]...: imports the dumps into the database that the program embeds.

#include <fstream>
#include <iostream>

#include "db/dump.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: pack_shipped IMAGE [DUMP]...");
  vectune::Store store = vectune::Store::open_for_writing(argv[1]);
  for (int i = 2; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    vectune::import_dump(store, file, argv[i]);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
