#include "pager.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MIN_CHUNK = 64 << 10,      /* a multiple of any page size */
    CHUNKS_IN_LIMIT = 2048,    /* the system allows only so many separate stretches */
    MIN_OPEN_CHUNKS = 320,     /* whatever the limit, since some work goes on at many places */
    CHUNKS_BETWEEN_LOOKS = 16, /* at the rest of the process */
    CHUNKS_PER_TRIAL = 100000,
    MIN_WORK_PER_CHUNK = 2, /* in microseconds, which is a small part of what opening one costs */
};

typedef struct {
    char *start;
    gsize size;
    bool is_touched;
} Mapping;

static struct {
    GMutex mutex;     /* guards all below; whoever holds it touches no mapping */
    GArray *mappings; /* NULL while there are none */
    const Budget *budget;
    gsize limit;
    gsize chunk_size;
    gsize open_chunks;
    gsize chunks_in_trial;
    gint64 work_before_trial;
    gsize raised_limit; /* the highest, if it has ever given way */
    int statm;          /* the file in which Linux tells the resident size */
    gsize program_size; /* resident in files, before any of these */
    struct sigaction earlier_action;
} pager;

/* In bytes. */
typedef struct {
    gsize all;
    gsize in_files;
} Residence;

/* Zero where the system does not tell. */
static Residence measure_residence(void)
{
    char text[128] = "";
    char *at = text;
    if (pread(pager.statm, text, sizeof text - 1, 0) > 0)
        g_ascii_strtoull(at, &at, 10);
    gsize page_size = (gsize)sysconf(_SC_PAGESIZE);
    gsize all = g_ascii_strtoull(at, &at, 10) * page_size;
    return (Residence){all, g_ascii_strtoull(at, NULL, 10) * page_size};
}

static void set_limit(gsize limit)
{
    pager.limit = limit;
    pager.chunk_size = MAX(limit / CHUNKS_IN_LIMIT / MIN_CHUNK, 1) * MIN_CHUNK;
}

/* The processor time spent outside the system, in microseconds. */
static gint64 work_done(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (gint64)usage.ru_utime.tv_sec * G_USEC_PER_SEC + usage.ru_utime.tv_usec;
}

static void give_way_if_stalled(gsize resident)
{
    pager.chunks_in_trial += pager.open_chunks;
    if (pager.chunks_in_trial < CHUNKS_PER_TRIAL)
        return;
    gint64 work = work_done();
    if (work - pager.work_before_trial < (gint64)pager.chunks_in_trial * MIN_WORK_PER_CHUNK) {
        set_limit(resident + resident / 2);
        pager.raised_limit = MAX(pager.raised_limit, pager.limit);
    }
    pager.chunks_in_trial = 0;
    pager.work_before_trial = work;
}

static void make_room(gsize size)
{
    if (!pager.mappings || pager.open_chunks < MIN_OPEN_CHUNKS)
        return;
    Residence now = measure_residence();
    /* Regions may be filled at any time, unseen from here. */
    gsize rest = MAX(now.all - now.in_files, pager.budget->used) + pager.program_size;
    gsize resident = rest + pager.open_chunks * pager.chunk_size;
    if (resident + size <= pager.limit)
        return;
    give_way_if_stalled(MAX(resident, pager.limit));
    for (guint i = 0; i < pager.mappings->len; i++) {
        Mapping *mapping = &g_array_index(pager.mappings, Mapping, i);
        if (mapping->is_touched) {
            mprotect(mapping->start, mapping->size, PROT_NONE);
            madvise(mapping->start, mapping->size, MADV_DONTNEED);
        }
        mapping->is_touched = false;
    }
    pager.open_chunks = 0;
}

static Mapping *find_mapping(const void *address)
{
    for (guint i = 0; pager.mappings && i < pager.mappings->len; i++) {
        Mapping *mapping = &g_array_index(pager.mappings, Mapping, i);
        if ((guintptr)address - (guintptr)mapping->start < mapping->size)
            return mapping;
    }
    return NULL;
}

static bool open_chunk(Mapping *mapping, const char *address)
{
    if (pager.open_chunks % CHUNKS_BETWEEN_LOOKS == 0)
        make_room(CHUNKS_BETWEEN_LOOKS * pager.chunk_size);
    pager.open_chunks++;
    mapping->is_touched = true;
    gsize offset = (gsize)(address - mapping->start) / pager.chunk_size * pager.chunk_size;
    return mprotect(mapping->start + offset, MIN(pager.chunk_size, mapping->size - offset),
                    PROT_READ | PROT_WRITE) == 0;
}

/* The access is then tried again. One that is a true fault meets the earlier handler. */
static void on_fault(int number, siginfo_t *fault, void *context G_GNUC_UNUSED)
{
    int saved_errno = errno;
    g_mutex_lock(&pager.mutex);
    Mapping *mapping = find_mapping(fault->si_addr);
    if (!mapping || !open_chunk(mapping, fault->si_addr))
        sigaction(number, &pager.earlier_action, NULL);
    g_mutex_unlock(&pager.mutex);
    errno = saved_errno;
}

static void start_paging(const Budget *budget)
{
    pager.mappings = g_array_new(false, false, sizeof(Mapping));
    pager.budget = budget;
    set_limit(budget->limit);
    pager.open_chunks = 0;
    pager.statm = g_open("/proc/self/statm", O_RDONLY | O_CLOEXEC, 0);
    pager.program_size = measure_residence().in_files;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
              &pager.earlier_action);
}

static void stop_paging(void)
{
    sigaction(SIGSEGV, &pager.earlier_action, NULL);
    if (pager.statm >= 0)
        g_close(pager.statm, NULL);
    g_clear_pointer(&pager.mappings, g_array_unref);
}

void *pager_map(int file, gsize size, const Budget *budget)
{
    Mapping mapping = {mmap(NULL, size, PROT_NONE, MAP_SHARED, file, 0), size, false};
    if (mapping.start == MAP_FAILED)
        return NULL;
    g_mutex_lock(&pager.mutex);
    if (!pager.mappings)
        start_paging(budget);
    g_array_append_val(pager.mappings, mapping);
    g_mutex_unlock(&pager.mutex);
    return mapping.start;
}

void pager_unmap(void *start)
{
    g_mutex_lock(&pager.mutex);
    Mapping *mapping = find_mapping(start);
    gsize size = mapping->size;
    madvise(start, size, MADV_DONTNEED);
    g_array_remove_index_fast(pager.mappings, (guint)(mapping - (Mapping *)pager.mappings->data));
    if (!pager.mappings->len)
        stop_paging();
    g_mutex_unlock(&pager.mutex);
    /* This may free the file, which can keep a thread waiting for the disk. */
    munmap(start, size);
}

bool pager_has(const void *address)
{
    g_mutex_lock(&pager.mutex);
    bool is_mapped = find_mapping(address);
    g_mutex_unlock(&pager.mutex);
    return is_mapped;
}

void pager_make_room(gsize size)
{
    g_mutex_lock(&pager.mutex);
    make_room(size);
    g_mutex_unlock(&pager.mutex);
}

gsize pager_raised_limit(void)
{
    return pager.raised_limit;
}
