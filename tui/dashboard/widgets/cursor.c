#include "tui/dashboard/widgets/cursor.h"

bool position_move(size_t *position, enum action action, int page, size_t last)
{
    size_t step = action == ACTION_UP || action == ACTION_DOWN ? 1 : (size_t)int_max(1, page - 1);
    switch (action) {
    case ACTION_UP:
    case ACTION_PAGE_UP:
        *position = *position > step ? *position - step : 0;
        return true;
    case ACTION_DOWN:
    case ACTION_PAGE_DOWN:
        *position = *position + step < last ? *position + step : last;
        return true;
    case ACTION_FIRST:
        *position = 0;
        return true;
    case ACTION_LAST:
        *position = last;
        return true;
    default:
        return false;
    }
}

bool cursor_move(struct cursor *cursor, enum action action)
{
    return position_move(&cursor->at, action, cursor->area.height, cursor->count ? cursor->count - 1 : 0);
}

size_t cursor_frame(struct cursor *cursor, size_t count, struct area area)
{
    cursor->area = area;
    cursor->count = count;
    if (cursor->at >= count)
        cursor->at = count ? count - 1 : 0;
    size_t lines = (size_t)area.height < count ? (size_t)area.height : count;
    if (lines == 0)
        return 0;
    if (cursor->top > count - lines)
        cursor->top = count - lines;
    if (cursor->at < cursor->top)
        cursor->top = cursor->at;
    if (cursor->at >= cursor->top + lines)
        cursor->top = cursor->at - lines + 1;
    return cursor->top + lines;
}

struct pen cursor_pen(const struct cursor *cursor, size_t item)
{
    struct pen pen = pen_at(cursor->area, (int)(item - cursor->top));
    if (item == cursor->at)
        pen_cover(&pen, ROLE_SELECTED);
    pen.x++;
    return pen;
}

bool cursor_click(struct cursor *cursor, int y, int x)
{
    size_t item = cursor->top + (size_t)(y - cursor->area.top);
    if (!area_holds(cursor->area, y, x) || item >= cursor->count)
        return false;
    cursor->at = item;
    return true;
}
