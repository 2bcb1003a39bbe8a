/* Reads the timestamps of a log, which Windows writes in the form of the machine's locale. It also
 * gathers the evidence for whether the day or the month comes first. */
#pragma once

#include "values/temporal.h"

#define NO_TIME G_GINT64_CONSTANT(-1)

typedef struct {
    gint64 ticks[2]; /* by DateOrder; NO_TIME where that gives no date */
    bool has_zone;
    bool has_time_of_day;
} Timestamp;

/* Leaves both readings at NO_TIME if it fails. */
bool timestamp_parse(Text text, Timestamp *timestamp);

/* Whether the text is like 30:07.5, which is all that Excel saves of a time with a fraction of a
 * second. */
bool timestamp_is_cut_to_minutes(Text text);

static inline bool timestamp_is_ambiguous(const Timestamp *timestamp)
{
    return timestamp->ticks[ORDER_DMY] != timestamp->ticks[ORDER_MDY] &&
           timestamp->ticks[ORDER_DMY] != NO_TIME && timestamp->ticks[ORDER_MDY] != NO_TIME;
}

/* Returns the only valid reading, or else the one with the day first. */
static inline gint64 timestamp_ticks(const Timestamp *timestamp)
{
    return timestamp->ticks[timestamp->ticks[ORDER_DMY] == NO_TIME ? ORDER_MDY : ORDER_DMY];
}

/* Returns the other reading of an ambiguous date. */
gint64 timestamp_swap_day_and_month(gint64 ticks);

/* A record can have two timestamps. The machine that ran the package wrote the one in the message,
 * and the machine that made the export wrote the one beside it. Each has its own zone and day
 * order. */
typedef enum {
    CLOCK_OF_PACKAGE,
    CLOCK_OF_EXPORT,
    CLOCK_COUNT,
} Clock;

/* Starts from {0}. */
typedef struct {
    bool is_ruled_out[2][2]; /* by the orders of the two clocks */
} OrderEvidence;

/* Takes the two times of one record, of which either may be missing. */
void order_evidence_add(OrderEvidence *evidence, const Timestamp timestamps[CLOCK_COUNT]);

/* Whether the evidence leaves this order possible for the clock. */
bool order_evidence_allows(const OrderEvidence *evidence, Clock clock, DateOrder order);

/* Finds by how many seconds the package's timestamp is ahead of the export's, in the readings that
 * are closest. Returns false, and gives 0, unless both are there and could be the same instant. */
bool timestamps_find_offset(const Timestamp timestamps[CLOCK_COUNT], gint32 *clock_offset);
