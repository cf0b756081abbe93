/* The package has one routine, which finds an entry by its name. */
#include "entries.h"
#include "object.h"
#include "serialise.h"

#include <R_ext/Visibility.h>
#include <string.h>

#define LIST_ENTRIES(list) list,
static const entry *const lists[] = {ENTRY_LISTS(LIST_ENTRIES) NULL};

static SEXP native(SEXP arguments) {
    const char *name = string_argument(CADR(arguments), "name");
    for (const entry *const *list = lists; *list; list++)
        for (const entry *each = *list; each->name; each++)
            if (strcmp(name, each->name) == 0) return call_entry(each, CDDR(arguments));
    FAIL("snug has no routine called %s", name);
}

attribute_visible void R_init_snug(DllInfo *library);

void R_init_snug(DllInfo *library) {
    static const R_ExternalMethodDef routines[] = {
        {"C_native", (DL_FUNC)(void (*)(void))native, -1}, {NULL, NULL, 0}};
    R_registerRoutines(library, NULL, NULL, NULL, routines);
    R_useDynamicSymbols(library, FALSE);
    call_setup();
    object_setup();
    serialise_setup(library);
}
