// Prints what LLVM's instruction tables say that AMDGCN instructions write and read, one a line:
//
//   processor <tab> instruction <tab> written <tab> read <tab> read only as the tied old value
//
// usage: llvm_operands PROCESSOR COUNT    up to COUNT random encodings of every opcode that decodes
//        llvm_operands PROCESSOR < FILE   the instructions of an llvm-objdump listing
//
// docs/assembly.md says how to build it and check wavefit's rules against its output.
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

#include <iostream>
#include <map>
#include <random>
#include <sstream>

using namespace llvm;

constexpr int RANDOM_ENCODINGS = 6'000'000;

int main(int argc, char** argv) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    Triple triple("amdgcn-amd-amdhsa");
    std::string error, processor = argv[1];
    const Target* target = TargetRegistry::lookupTarget(triple, error);
    auto* registers = target->createMCRegInfo(triple);
    auto* syntax = target->createMCAsmInfo(*registers, triple, MCTargetOptions());
    auto* opcodes = target->createMCInstrInfo();
    auto* subtarget = target->createMCSubtargetInfo(triple, processor, "");
    MCContext context(triple, syntax, registers, subtarget);
    auto* decoder = target->createMCDisassembler(*subtarget, context);
    auto* printer = target->createMCInstPrinter(triple, 0, *syntax, *opcodes, *registers);

    std::map<unsigned, int> printed;
    auto describe = [&](std::vector<uint32_t> words, int limit) {
        MCInst inst;
        uint64_t size;
        ArrayRef<uint8_t> bytes(reinterpret_cast<uint8_t*>(words.data()), 4 * words.size());
        if (decoder->getInstruction(inst, size, bytes, 0, nulls()) != MCDisassembler::Success) return;
        if (printed[inst.getOpcode()] >= limit) return;
        std::string text, written, read, tied;
        raw_string_ostream stream(text);
        printer->printInst(&inst, 0, "", *subtarget, stream);
        if (StringRef(text).contains_insensitive("invalid") || StringRef(text).contains("/*")) return;
        printed[inst.getOpcode()]++;
        const MCInstrDesc& rule = opcodes->get(inst.getOpcode());
        auto add = [&](std::string& list, MCRegister reg) { list += std::string(registers->getName(reg)) + " "; };
        for (unsigned i = 0; i < inst.getNumOperands(); i++) {
            if (!inst.getOperand(i).isReg() || !inst.getOperand(i).getReg()) continue;
            bool is_tied = rule.getOperandConstraint(i, MCOI::TIED_TO) >= 0;
            add(i < rule.getNumDefs() ? written : is_tied ? tied : read, inst.getOperand(i).getReg());
        }
        for (MCPhysReg reg : rule.implicit_defs()) add(written, reg);
        for (MCPhysReg reg : rule.implicit_uses()) add(read, reg);
        outs() << processor << '\t' << StringRef(text).trim() << '\t' << written << '\t' << read << '\t' << tied << '\n';
    };

    if (argc > 2) {
        CrashRecoveryContext::Enable();
        std::mt19937 random;
        // Unused fields must be zero, so clear a random run of bits and thin out the rest.
        auto word = [&] {
            uint32_t bits = random();
            for (int rounds = random() % 3; rounds > 0; rounds--) bits &= random();
            return bits & ~(((1u << random() % 28) - 1) << (random() % 2 ? 0 : random() % 28));
        };
        const uint32_t extensions[] = {0xf9, 0xfa, 0xe9};  // A first source that announces SDWA, DPP or DPP8.
        for (int i = 0; i < RANDOM_ENCODINGS; i++) {
            uint32_t first = random() % 2 ? random() : word() | (random() & 0xffff0000);
            if (random() % 2) first = (first & 0x00ffffff) | (0xbe + random() % 0x3b) << 24;
            if (random() % 8 == 0) first = (first & 0x7ffffe00) | extensions[random() % 3];
            std::vector<uint32_t> words{first, word(), word(), word()};
            // LLVM's printer aborts on some reserved field values.
            CrashRecoveryContext().RunSafely([&] { describe(words, atoi(argv[2])); });
        }
        return 0;
    }
    for (std::string line; std::getline(std::cin, line);) {
        size_t comment = line.find("// ");
        if (comment == std::string::npos) continue;
        std::istringstream encoding(line.substr(line.find(':', comment) + 1));
        std::vector<uint32_t> words;
        for (uint32_t word; encoding >> std::hex >> word;) words.push_back(word);
        describe(words, 20);
    }
}
