// Defines the texts of page_text.h. The build names their folder to the assembler.
#define FOOTHILL_PAGE_PART(kind) \
  "foothill_page_" kind ":\n.globl foothill_page_" kind "\n.incbin \"page." kind "\"\n.byte 0\n"

asm(".pushsection .rodata\n" FOOTHILL_PAGE_PART("html") FOOTHILL_PAGE_PART("css")
        FOOTHILL_PAGE_PART("js") ".popsection");
