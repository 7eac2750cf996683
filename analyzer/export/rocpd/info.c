/* The rows that events refer to. A lack of memory is noted in the trace. */
#include "export/rocpd/rocpd.h"

static const char *valid(struct rocpd_export *rocpd, rtl_str text)
{
    return rtl_export_text(rocpd->trace, &rocpd->arena, rtl_trace_text(rocpd->trace, text));
}

/* Whether the member is new to the set. */
static bool adds(struct rocpd_export *rocpd, struct rtl_map *set, uint64_t member)
{
    if (rtl_set_has(set, member))
        return false;
    rocpd->trace->out_of_memory |= !rtl_set_add(set, member);
    return true;
}

int64_t rocpd_string(struct rocpd_export *rocpd, rtl_str text)
{
    int64_t id = (int64_t)text + 1; /* so that the empty one is 1 */
    if (adds(rocpd, &rocpd->strings, text))
        rocpd_store_add(&rocpd->store, ROCPD_STRING, &id, 1, ROCPD_TEXTS(valid(rocpd, text)));
    return id;
}

int64_t rocpd_word(struct rocpd_export *rocpd, const char *word)
{
    return rocpd_string(rocpd, rtl_trace_string(rocpd->trace, word));
}

struct rocpd_place rocpd_place(struct rocpd_export *rocpd, int64_t pid, uint32_t thread,
                               int64_t start_ns, int64_t end_ns)
{
    struct rtl_trace *trace = rocpd->trace;
    const struct rtl_thread *entry = &trace->threads.items[thread];
    uint32_t process =
        pid == rtl_thread_pid(trace, thread) ? entry->process : rtl_trace_process(trace, pid);
    struct rocpd_place place = {.pid = rtl_known_or_zero(pid)};
    int64_t tid = rtl_known_or_zero(entry->tid);
    bool is_new;
    if (!rtl_claim(&rocpd->threads, place.pid, tid, &place.thread, &is_new) ||
        !RTL_EXTEND(&rocpd->lives, (size_t)process + 1)) {
        trace->out_of_memory = true;
        return place;
    }
    v3_life_add(&rocpd->lives.items[process], start_ns, end_ns);
    if (is_new)
        rocpd_store_add(&rocpd->store, ROCPD_THREAD, RTL_INTEGERS(place.thread, place.pid, tid),
                        ROCPD_TEXTS(valid(rocpd, entry->name)));
    return place;
}

/* rocprofv3's own views take a kernel's process from its queue, so no two processes share one. */
int64_t rocpd_queue(struct rocpd_export *rocpd, int64_t pid, int64_t number)
{
    int64_t id;
    bool is_new;
    number = rtl_known_or_zero(number);
    rocpd->trace->out_of_memory |= !rtl_claim(&rocpd->queues, pid, number, &id, &is_new);
    if (is_new)
        rocpd_store_add(&rocpd->store, ROCPD_QUEUE, RTL_INTEGERS(id, pid, number), NULL);
    return id;
}

int64_t rocpd_stream(struct rocpd_export *rocpd, int64_t pid, int64_t number)
{
    number = rtl_known_or_zero(number);
    if (adds(rocpd, &rocpd->streams, (uint64_t)number))
        rocpd_store_add(&rocpd->store, ROCPD_STREAM, RTL_INTEGERS(number, pid), NULL);
    return number;
}

/* Numbers the rows by what follows their id. Returns whether this one is new. */
static bool number_row(struct rocpd_export *rocpd, struct rtl_strtab *known, int64_t *row,
                       size_t count)
{
    size_t limit = rtl_strtab_limit(known);
    rtl_str id;
    rocpd->trace->out_of_memory |=
        !rtl_strtab_intern(known, row + 1, (count - 1) * sizeof *row, &id);
    row[0] = id;
    return id == limit;
}

int64_t rocpd_track(struct rocpd_export *rocpd, struct rocpd_place place, int64_t name)
{
    int64_t row[] = {0, place.pid, place.thread, name};
    if (number_row(rocpd, &rocpd->tracks, row, RTL_COUNT(row)))
        rocpd_store_add(&rocpd->store, ROCPD_TRACK, row, RTL_COUNT(row), NULL);
    return row[0];
}

int64_t rocpd_counter(struct rocpd_export *rocpd, int64_t pid, const struct rtl_counter *counter)
{
    enum { STORED_INTEGERS = 3 };
    int64_t row[] = {0, pid, counter->gpu ? v3_gpu_agent(&rocpd->numbers, counter->gpu) : 0,
                     counter->name, counter->unit};
    if (number_row(rocpd, &rocpd->counters, row, RTL_COUNT(row)))
        rocpd_store_add(&rocpd->store, ROCPD_COUNTER, row, STORED_INTEGERS,
                        ROCPD_TEXTS(valid(rocpd, counter->name), valid(rocpd, counter->unit)));
    return row[0];
}

static const char *property(struct rocpd_export *rocpd, const char *key)
{
    const char *value = rtl_trace_property(rocpd->trace, key);
    return value ? rtl_export_text(rocpd->trace, &rocpd->arena, value) : "";
}

/* Returns the pid of the first, to which agents and symbols belong. */
static int64_t write_processes(struct rocpd_export *rocpd)
{
    const struct rtl_trace *trace = rocpd->trace;
    int64_t first = RTL_UNKNOWN;
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        const struct rtl_process *process = &trace->processes.items[i];
        struct v3_life life = i < rocpd->lives.count ? rocpd->lives.items[i] : (struct v3_life){0};
        v3_life_add_process(&life, trace, i);
        if (!life.known)
            continue;
        int64_t pid = rtl_known_or_zero(process->pid);
        const char *command = first == RTL_UNKNOWN ? property(rocpd, "command") : "";
        rocpd_store_add(&rocpd->store, ROCPD_PROCESS, RTL_INTEGERS(pid, life.start_ns, life.end_ns),
                        ROCPD_TEXTS(*command ? command : valid(rocpd, process->name)));
        first = first == RTL_UNKNOWN ? pid : first;
    }
    return rtl_known_or_zero(first);
}

struct agent_rows {
    struct rocpd_export *rocpd;
    int64_t pid;
};

static void write_agent(void *context, const struct v3_agent *agent)
{
    const struct agent_rows *rows = context;
    struct rocpd_export *rocpd = rows->rocpd;
    const char *architecture = valid(rocpd, agent->attrs->architecture),
               *product = valid(rocpd, agent->attrs->product);
    char *extdata = rocpd_agent_extdata(agent, architecture, product,
                                        rtl_trace_text(rocpd->trace, agent->attrs->pci));
    rocpd->trace->out_of_memory |= !extdata;
    if (extdata)
        rocpd_store_add(&rocpd->store, ROCPD_AGENT,
                        RTL_INTEGERS(agent->number, rows->pid, agent->index_in_type),
                        ROCPD_TEXTS(extdata, agent->is_gpu ? "GPU" : "CPU", architecture, product));
    free(extdata);
}

void rocpd_write_info(struct rocpd_export *rocpd)
{
    struct rocpd_store *store = &rocpd->store;
    int64_t pid = write_processes(rocpd);
    rocpd_string(rocpd, 0);
    rocpd_store_add(store, ROCPD_NODE, NULL, 0, ROCPD_TEXTS(property(rocpd, "hostname")));
    v3_each_agent(&rocpd->numbers, write_agent, &(struct agent_rows){rocpd, pid});
    /* A trace does not know its code objects, so one stands for them all. */
    rocpd_store_add(store, ROCPD_CODE_OBJECT, RTL_INTEGERS(pid, rocpd->numbers.cpus), NULL);
    for (uint32_t id = 1; id < rtl_strtab_limit(&rocpd->numbers.symbols); id++) {
        const struct v3_symbol_key *symbol = v3_symbol(&rocpd->numbers, id);
        rocpd_store_add(store, ROCPD_SYMBOL,
                        RTL_INTEGERS(id, pid, symbol->sgpr, symbol->vgpr, symbol->agpr),
                        ROCPD_TEXTS(valid(rocpd, symbol->spelling), valid(rocpd, symbol->name),
                                    valid(rocpd, symbol->short_name)));
    }
}
