/* The set of files: their names and headers, and their appearing together. */
#include "export/rocprofv3/csv.h"

#include "text/escape.h"

#include <sys/stat.h>
#include <unistd.h>

static const char kernel_header[] =
    "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id "
    "Start_Timestamp End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count "
    "SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y "
    "Grid_Size_Z";
static const char copy_header[] = "Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id "
                                  "Correlation_Id Start_Timestamp End_Timestamp";
static const char call_header[] =
    "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp";
static const char allocation_header[] =
    "Kind Operation Agent_Id Allocation_Size Address Correlation_Id Start_Timestamp End_Timestamp";
static const char scratch_header[] = "Kind Operation Agent_Id Queue_Id Thread_Id Alloc_Flags "
                                     "Start_Timestamp End_Timestamp Allocation_Size";
static const char driver_header[] =
    "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp Details";
static const char counter_header[] =
    "Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id "
    "Kernel_Name Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count "
    "Counter_Name Counter_Value Start_Timestamp End_Timestamp";
#define SAMPLE_HEADER \
    "Sample_Timestamp Exec_Mask Dispatch_Id Instruction Instruction_Comment Correlation_Id"
static const char stochastic_header[] =
    SAMPLE_HEADER " Wave_Issued_Instruction Instruction_Type Stall_Reason Wave_Count";
static const char stats_header[] =
    "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev";
static const char agent_header[] =
    "Node_Id Logical_Node_Id Agent_Type Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base "
    "Max_Waves_Per_Simd Lds_Size_In_Kb Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count "
    "Array_Count Num_Shader_Banks Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu "
    "Max_Slots_Scratch_Cu Gfx_Target_Version Vendor_Id Device_Id Location_Id Domain "
    "Drm_Render_Minor Num_Sdma_Engines Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine "
    "Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute Sdma_Fw_Version Fw_Version "
    "Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size Grid_Max_Size "
    "Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z "
    "Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z Name Vendor_Name Product_Name Model_Name";

/* A file is called prefix + name + ending. */
struct naming {
    const char *prefix, *ending;
};

static struct naming naming_for(struct rtl_arena *arena, const char *path)
{
    struct naming naming = {.ending = rtl_has_suffix(path, ".gz") ? ".csv.gz" : ".csv"};
    struct stat status;
    if (rtl_has_suffix(path, "/") || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return (struct naming){
            rtl_arena_format(arena, "%s%s", path, rtl_has_suffix(path, "/") ? "" : "/"), ".csv"};
    char *stem = rtl_arena_copy(arena, path, strlen(path));
    if (!stem)
        return naming;
    static const char *const dropped[] = {".gz", ".csv", "kernel_trace", "_"};
    for (size_t i = 0; i < RTL_COUNT(dropped); i++)
        if (rtl_has_suffix(stem, dropped[i]))
            stem[strlen(stem) - strlen(dropped[i])] = '\0';
    naming.prefix =
        rtl_arena_format(arena, "%s%s", stem, *stem && !rtl_has_suffix(stem, "/") ? "_" : "");
    return naming;
}

static bool name_file(struct v3_csv *csv, int file, const struct naming *naming, const char *name,
                      const char *sort, const char *header, struct rtl_error *err)
{
    if (csv->wanted == (header == stats_header ? RTL_CSV_EVENTS : RTL_CSV_STATISTICS))
        return true;
    char *path =
        rtl_arena_format(&csv->arena, "%s%s_%s%s", naming->prefix, name, sort, naming->ending);
    csv->files[file] = (struct v3_csv_file){.path = path, .header = header};
    return path ? rtl_check_not_input(path, csv->trace ? csv->trace->path : NULL, err)
                : rtl_fail_memory(err);
}

static bool name_set(struct v3_csv *csv, const char *path, struct rtl_error *err)
{
    const struct naming naming = naming_for(&csv->arena, path);
    if (!naming.prefix)
        return rtl_fail_memory(err);
    static const char *const headers[V3_LISTS] = {[V3_KERNEL_LIST] = kernel_header,
                                                  [V3_COPY_LIST] = copy_header,
                                                  [V3_ALLOCATION_LIST] = allocation_header,
                                                  [V3_SCRATCH_LIST] = scratch_header,
                                                  [V3_DRIVER_LIST] = driver_header};
    bool ok = true;
    for (int list = V3_KERNEL_LIST; ok && list < V3_LISTS; list++)
        ok = name_file(csv, list, &naming, v3_lists[list].file, "trace",
                       headers[list] ? headers[list] : call_header, err) &&
             name_file(csv, V3_LISTS + list, &naming, v3_lists[list].file, "stats", stats_header,
                       err);
    return ok && name_file(csv, V3_AGENT_FILE, &naming, "agent", "info", agent_header, err) &&
           name_file(csv, V3_DOMAIN_FILE, &naming, "domain", "stats", stats_header, err) &&
           name_file(csv, V3_HOST_TRAP_FILE, &naming, "pc_sampling", "host_trap", SAMPLE_HEADER,
                     err) &&
           name_file(csv, V3_STOCHASTIC_FILE, &naming, "pc_sampling", "stochastic",
                     stochastic_header, err) &&
           name_file(csv, V3_COUNTER_FILE, &naming, "counter", "collection", counter_header, err);
}

bool v3_csv_name_files(struct v3_csv *csv, const char *path, struct rtl_error *err)
{
    csv->to_terminal = rtl_is_terminal(path);
    if (strcmp(path, "-") == 0 || csv->to_terminal) {
        csv->files[V3_KERNEL_LIST] = (struct v3_csv_file){.path = path, .header = kernel_header};
        return true;
    }
    return name_set(csv, path, err) && (!rtl_has_suffix(path, "/") || rtl_make_folder(path, err));
}

bool rtl_csv_export_files(const char *path, struct rtl_paths *files)
{
    struct v3_csv csv = {0};
    bool ok = name_set(&csv, path, &(struct rtl_error){0});
    for (int file = 0; ok && file < V3_FILES; file++)
        ok = !csv.files[file].path ||
             rtl_export_list_file(&(struct rtl_export_options){.files = files},
                                  csv.files[file].path);
    rtl_arena_free(&csv.arena);
    return ok;
}

struct rtl_output *v3_csv_output(struct v3_csv *csv, int file, struct rtl_error *err)
{
    struct v3_csv_file *entry = &csv->files[file];
    struct rtl_output *out = &entry->out;
    if (entry->is_open)
        return rtl_output_check(out, err) ? out : NULL;
    if (!rtl_output_open(out, entry->path, csv->trace->path, err))
        return NULL;
    entry->is_open = true;
    rtl_csv_put_header(&csv->writer, out, entry->header);
    return out;
}

bool v3_csv_commit(struct v3_csv *csv, const struct rtl_export_options *options,
                   struct rtl_error *err)
{
    for (int file = 0; file < V3_FILES; file++) {
        struct v3_csv_file *entry = &csv->files[file];
        /* An earlier export's file would pass for part of this one, so it is left with no rows. */
        bool wanted = entry->is_open || (file == V3_KERNEL_LIST && csv->wanted == RTL_CSV_ALL) ||
                      (entry->path && access(entry->path, F_OK) == 0);
        if (wanted && (!v3_csv_output(csv, file, err) || !rtl_output_finish(&entry->out, err)))
            return false;
    }
    for (int file = 0; file < V3_FILES; file++) {
        struct v3_csv_file *entry = &csv->files[file];
        if (entry->is_open && !rtl_output_commit(&entry->out, err))
            return false;
        if (entry->is_open && !rtl_export_list_file(options, entry->path))
            return rtl_fail_memory(err);
    }
    return true;
}

void v3_csv_put_text(struct v3_csv *csv, struct rtl_output *out, rtl_str id)
{
    if (rtl_csv_put_known(&csv->writer, out, id))
        return;
    const char *text = rtl_trace_text(csv->trace, id);
    rtl_csv_put_string(&csv->writer, out, id,
                       rtl_export_text(csv->trace, &csv->arena,
                                       csv->to_terminal ? rtl_printable(&csv->arena, text) : text));
    csv->trace->out_of_memory |= csv->writer.out_of_memory;
}
