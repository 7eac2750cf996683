/* A process's calls of RCCL that communicate, and how far it has come in each communicator. */
#include "collector/sinks/meter/collectives.h"

#include "spool/signature.h"

enum manner { WHOLE = 1, EACH_RANKS_PART, UNEVEN, BETWEEN_TWO };

static const uint8_t manners[CALL_FUNCTION_COUNT] = {
    [CALL_ROW_ncclAllReduce] = WHOLE,
    [CALL_ROW_ncclAllReduceWithBias] = WHOLE,
    [CALL_ROW_ncclBcast] = WHOLE,
    [CALL_ROW_ncclBroadcast] = WHOLE,
    [CALL_ROW_ncclReduce] = WHOLE,
    [CALL_ROW_ncclAllGather] = EACH_RANKS_PART,
    [CALL_ROW_ncclReduceScatter] = EACH_RANKS_PART,
    [CALL_ROW_ncclAlltoAll] = EACH_RANKS_PART,
    [CALL_ROW_ncclAllToAll] = EACH_RANKS_PART,
    [CALL_ROW_ncclGather] = EACH_RANKS_PART,
    [CALL_ROW_ncclScatter] = EACH_RANKS_PART,
    [CALL_ROW_ncclAlltoAllv] = UNEVEN,
    [CALL_ROW_ncclAllToAllv] = UNEVEN,
    [CALL_ROW_ncclSend] = BETWEEN_TWO,
    [CALL_ROW_ncclRecv] = BETWEEN_TWO,
};

bool collectives_read_call(const struct spool_span *span, struct collective_call *call)
{
    static const uint8_t type_bytes[] = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1}; /* ncclDataType_t */
    const unsigned row = span->head.function;
    if (row >= CALL_FUNCTION_COUNT || !manners[row])
        return false;
    const struct call_signature *function = call_signature_at(row);
    const uint64_t *word = span->words, *const end = word + (span->head.bytes - sizeof *span) / 8;
    struct call_parameter parameter;
    *call = (struct collective_call){function->name, *word, manners[row] != BETWEEN_TWO,
                                     .is_uneven = manners[row] == UNEVEN};
    for (const char *at = function->parameters; call_next_parameter(&at, &parameter);) {
        if (!parameter.name_length)
            continue;
        if (word + call_recorded_words(parameter.type) > end)
            return false;
        if (parameter.type == 't')
            call->bytes *=
                (uint32_t)*word < RTL_COUNT(type_bytes) ? type_bytes[(uint32_t)*word] : 1;
        if (parameter.type == 'C') {
            call->group = word[0];
            call->size = (uint32_t)word[1];
            call->place = (uint32_t)word[2];
        }
        word += call_recorded_words(parameter.type);
    }
    call->bytes *= manners[row] == EACH_RANKS_PART ? call->size : 1;
    return true;
}

void collectives_count(struct collective_groups *groups, const struct collective_call *call)
{
    size_t at = 0;
    if (!call->is_of_all || !call->group)
        return;
    while (at < groups->count && (groups->items[at].latest->group != call->group ||
                                  groups->items[at].latest->place != call->place))
        at++;
    if (at < COLLECTIVES_MOST_GROUPS && RTL_EXTEND(groups, at + 1))
        groups->items[at].latest[groups->items[at].calls++ % COLLECTIVES_REMEMBERED] = *call;
}
