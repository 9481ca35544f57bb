#include "sim/toolkit/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <span>

namespace warpline::toolkit {
namespace {

template <class Entry>
std::span<const Entry> entries(std::optional<std::string_view> section) {
  if (!section) return {};
  return {reinterpret_cast<const Entry*>(section->data()), section->size() / sizeof(Entry)};
}

std::string string_at(std::string_view table, size_t offset) {
  table.remove_prefix(std::min(offset, table.size()));
  return std::string(table.substr(0, table.find('\0')));
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& file) {
  elf_version(EV_CURRENT);
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  elf_cntl(elf_, ELF_C_FDREAD);
  close(descriptor);
}

ElfFile::ElfFile(std::string_view image) {
  elf_version(EV_CURRENT);
  elf_ = elf_memory(const_cast<char*>(image.data()), image.size());
}

ElfFile::~ElfFile() { elf_end(elf_); }

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return std::nullopt;
  for (Elf_Scn* section = elf_nextscn(elf_, nullptr); section; section = elf_nextscn(elf_, section)) {
    GElf_Shdr header;
    const char* found = gelf_getshdr(section, &header) ? elf_strptr(elf_, names, header.sh_name) : nullptr;
    if (!found || found != name) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    return data && data->d_buf ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size) : "";
  }
  return std::nullopt;
}

std::vector<std::string> ElfFile::libraries() const {
  const std::string_view strings = section(".dynstr").value_or("");
  std::vector<std::string> names;
  for (const Elf64_Dyn& entry : entries<Elf64_Dyn>(section(".dynamic"))) {
    if (entry.d_tag == DT_NEEDED) names.push_back(string_at(strings, entry.d_un.d_val));
  }
  return names;
}

std::vector<std::string> ElfFile::imports() const {
  const std::string_view strings = section(".dynstr").value_or("");
  std::vector<std::string> names;
  for (const Elf64_Sym& symbol : entries<Elf64_Sym>(section(".dynsym"))) {
    if (symbol.st_shndx == SHN_UNDEF) names.push_back(string_at(strings, symbol.st_name));
  }
  return names;
}

std::optional<ElfFile::Architectures> ElfFile::cuda_architectures() const {
  GElf_Ehdr header;
  if (!gelf_getehdr(elf_, &header) || header.e_machine != EM_CUDA) return std::nullopt;
  const auto flag_byte = [&](int index) { return static_cast<int>(header.e_flags >> 8 * index & 0xff); };
  if (header.e_ident[EI_ABIVERSION] < 8) return Architectures{flag_byte(0), flag_byte(2)};

  // CUDA 13 moved the source architecture into a note, after its header, its owner's name and a version.
  constexpr size_t source_index = 13;
  const auto note = entries<std::uint16_t>(section(".note.nv.cuinfo"));
  return Architectures{flag_byte(1), note.size() > source_index ? note[source_index] : flag_byte(1)};
}

}  // namespace warpline::toolkit
