// The queue of groups whose members must be tested. An entry is a group's index, with these marks.

// Its members are already counted as in the frustum.
const COUNTED = 0x80000000u;
// Its members are all hidden, and are visited only to be counted.
const HIDDEN = 0x40000000u;
const MARKS = COUNTED | HIDDEN;
