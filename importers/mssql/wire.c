#include "wire.h"

#include "values/native.h"
#include "values/temporal.h"

enum {
    NUMBER_ROOM = 64,
    MONEY_DECIMALS = 4,
    TICKS_PER_MILLISECOND = 10000,
    DAYS_BEFORE_1900 = 693595,
    SINGLE_DIGITS = 9, /* that tell any two 32-bit floats apart */
};

/* db-lib's rows promise no alignment. */
#define READ(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

static Text spell_scaled(GString *room, guint64 magnitude, bool is_negative, int scale)
{
    char *end = g_string_set_size(room, NUMBER_ROOM)->str + NUMBER_ROOM;
    char *at = end;
    for (int place = -scale; magnitude || place <= 0; place++, magnitude /= 10) {
        if (!place && scale)
            *--at = '.';
        *--at = (char)('0' + magnitude % 10);
    }
    if (is_negative)
        *--at = '-';
    return text_between(at, end);
}

static Text spell_signed(GString *room, gint64 number, int scale)
{
    return spell_scaled(room, number < 0 ? -(guint64)number : (guint64)number, number < 0, scale);
}

static Text convert(DBPROCESS *process, int type, const BYTE *bytes, DBINT length, GString *room)
{
    g_string_set_size(room, NUMBER_ROOM);
    DBINT written = dbconvert(process, type, bytes, length, SYBCHAR, (BYTE *)room->str, -1);
    return (Text){room->str, (gsize)MAX(written, 0)};
}

/* After its sign come as many bytes as its precision takes, the highest first. */
static Text spell_decimal(DBPROCESS *process, const BYTE *bytes, GString *room)
{
    static const guchar sizes[] = {0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 5, 6, 6, 7, 7, 8, 8, 8};
    const DBNUMERIC *number = (const DBNUMERIC *)bytes;
    if (number->precision >= G_N_ELEMENTS(sizes) || number->scale > number->precision)
        return convert(process, SYBNUMERIC, bytes, sizeof *number, room);
    guint64 magnitude = 0;
    for (guint i = 1; i <= sizes[number->precision]; i++)
        magnitude = magnitude << 8 | number->array[i];
    return spell_scaled(room, magnitude, number->array[0] && magnitude, number->scale);
}

/* The shortest decimal that gives this 32-bit float. */
static double widen(float value)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    for (int digits = FLT_DIG; digits < SINGLE_DIGITS; digits++) {
        g_snprintf(buffer, sizeof buffer, "%.*g", digits, value);
        if (strtof(buffer, NULL) == value)
            return g_ascii_strtod(buffer, NULL);
    }
    g_snprintf(buffer, sizeof buffer, "%.*g", SINGLE_DIGITS, value);
    return g_ascii_strtod(buffer, NULL);
}

static Text spell_float(GString *room, double value)
{
    return text_of(native_spell_real(g_string_set_size(room, G_ASCII_DTOSTR_BUF_SIZE)->str, value));
}

static Text spell_temporal(GString *room, gint64 days, gint64 ticks, ValueType type)
{
    ticks += type == TYPE_TIME ? 0 : (days + DAYS_BEFORE_1900) * TICKS_PER_DAY;
    temporal_append_canonical(g_string_truncate(room, 0), MAX(ticks, 0), type, false);
    return text_of_string(room);
}

/* It comes in UTC, and is spelled as it was entered. */
static Text spell_with_offset(GString *room, DBDATETIMEALL moment)
{
    spell_temporal(room, moment.date, (gint64)moment.time + moment.offset * TICKS_PER_MINUTE,
                   TYPE_DATETIME);
    g_string_append_printf(room, "%c%02d:%02d", moment.offset < 0 ? '-' : '+',
                           ABS(moment.offset) / 60, ABS(moment.offset) % 60);
    return text_of_string(room);
}

static Text spell_time(int type, const BYTE *bytes, GString *room)
{
    if (type == SYBDATETIME) {
        DBDATETIME moment = READ(DBDATETIME, bytes);
        gint64 milliseconds = ((gint64)moment.dttime * 10 + 1) / 3;
        return spell_temporal(room, moment.dtdays, milliseconds * TICKS_PER_MILLISECOND,
                              TYPE_DATETIME);
    }
    if (type == SYBDATETIME4) {
        DBDATETIME4 moment = READ(DBDATETIME4, bytes);
        return spell_temporal(room, moment.days, moment.minutes * TICKS_PER_MINUTE, TYPE_DATETIME);
    }
    DBDATETIMEALL moment = READ(DBDATETIMEALL, bytes);
    if (type == SYBMSDATETIMEOFFSET)
        return spell_with_offset(room, moment);
    return spell_temporal(room, moment.date, (gint64)moment.time,
                          type == SYBMSDATE ? TYPE_DATE
                                            : (type == SYBMSTIME ? TYPE_TIME : TYPE_DATETIME));
}

Text wire_spell(DBPROCESS *process, int column, int type, GString *room)
{
    const BYTE *bytes = dbdata(process, column);
    if (!bytes)
        return (Text){0};
    switch (type) {
    case SYBBIT:
    case SYBINT1:
        return spell_signed(room, *bytes, 0);
    case SYBINT2:
        return spell_signed(room, READ(gint16, bytes), 0);
    case SYBINT4:
    case SYBMONEY4:
        return spell_signed(room, READ(gint32, bytes), type == SYBMONEY4 ? MONEY_DECIMALS : 0);
    case SYBINT8:
        return spell_signed(room, READ(gint64, bytes), 0);
    case SYBMONEY:
        return spell_signed(
            room, (gint64)((guint64)READ(guint32, bytes) << 32 | READ(guint32, bytes + 4)),
            MONEY_DECIMALS);
    case SYBDECIMAL:
    case SYBNUMERIC:
        return spell_decimal(process, bytes, room);
    case SYBREAL:
        return spell_float(room, widen(READ(float, bytes)));
    case SYBFLT8:
        return spell_float(room, READ(double, bytes));
    case SYBDATETIME:
    case SYBDATETIME4:
    case SYBMSDATE:
    case SYBMSTIME:
    case SYBMSDATETIME2:
    case SYBMSDATETIMEOFFSET:
        return spell_time(type, bytes, room);
    case WIRE_UUID:
        return convert(process, type, bytes, dbdatlen(process, column), room);
    default:
        break;
    }
    gsize length = (gsize)dbdatlen(process, column);
    if (wire_is_text(type))
        return (Text){(const char *)bytes, length};
    native_spell_bytes(g_string_set_size(room, 2 + 2 * length)->str, bytes, length);
    return text_of_string(room);
}

Text wire_decode_utf16(DBPROCESS *process, int column, GString *room, guint64 *halves)
{
    const BYTE *bytes = dbdata(process, column);
    gsize count = (gsize)dbdatlen(process, column) / 2;
    g_string_truncate(room, 0);
    for (gsize i = 0; bytes && i < count; i++) {
        gunichar unit = GUINT16_FROM_LE(READ(guint16, bytes + 2 * i));
        gunichar next = i + 1 < count ? GUINT16_FROM_LE(READ(guint16, bytes + 2 * i + 2)) : 0;
        if (unit >> 10 == 0x36 && next >> 10 == 0x37) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
            i++;
        }
        *halves += !g_unichar_validate(unit);
        g_string_append_unichar(room, g_unichar_validate(unit) ? unit : 0xFFFD);
    }
    return bytes ? text_of_string(room) : (Text){0};
}
