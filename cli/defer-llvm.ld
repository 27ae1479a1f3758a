/* Takes LLVM's static constructors out of start-up. rilm-llvm runs them when it is first used. */
SECTIONS {
  rilm_llvm_constructors : {
    KEEP(*(rilm_llvm_constructors))
    KEEP(*libLLVM*.a:*(.init_array))
    KEEP(*libPolly*.a:*(.init_array))
    KEEP(*libllvm_sys*.rlib:*(.init_array))
  }
} INSERT AFTER .data;
