/* Records the program's calls of the HSA runtime, by way of its tables. */
#include "hsa/api_calls.h"

#include "api/plans.h"
#include "core/common.h"
#include "core/definitions.h"
#include "core/settings.h"
#include "hsa/table.h"
#include "spool/signature.h"

void api_calls_install(void)
{
    static const struct {
        enum table_name table;
        unsigned domain, first_row, end_row;
    } lists[] = {
        {TABLE_CORE, SPOOL_HSA_CORE, CALL_ROW_hsa_init, CALL_ROW_hsa_amd_coherency_get_type},
        {TABLE_AMD, SPOOL_HSA_AMD, CALL_ROW_hsa_amd_coherency_get_type,
         CALL_ROW_hsa_ext_program_create},
        {TABLE_FINALIZER, SPOOL_HSA_FINALIZER, CALL_ROW_hsa_ext_program_create,
         CALL_ROW_hsa_ext_image_get_capability},
        {TABLE_IMAGE, SPOOL_HSA_IMAGE, CALL_ROW_hsa_ext_image_get_capability, CALL_FUNCTION_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const unsigned count =
            settings.domains & lists[i].domain ? lists[i].end_row - lists[i].first_row : 0;
        if (count && !table_slot(lists[i].table, 0) && (settings.domains & SPOOL_HSA) != SPOOL_HSA)
            note("this HSA runtime lacks the extension of %s, so there are no such calls to record",
                 call_signature_at(lists[i].first_row)->name);
        for (unsigned index = 0; index < count; index++) {
            void **slot = table_slot(lists[i].table, index);
            if (slot && *slot)
                *slot = call_wrap(lists[i].first_row + index, *slot);
        }
        if (count && table_slot(lists[i].table, count) && settings.debug)
            note("calls of the functions that follow %s in this HSA runtime's table are not "
                 "recorded",
                 call_signature_at(lists[i].end_row - 1)->name);
    }
}
