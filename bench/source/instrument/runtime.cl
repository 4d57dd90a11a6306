// Stands before an instrumented kernel. source/counters.h explains the memory that it shares with the host,
// and the capitals are defined from there. It keeps to OpenCL C 1.2 and to atomics of 32 bits.

// One copy of each of the larger functions keeps the build short.
#define CLG_CALLED static __attribute__((noinline))

// A buffer, an image or an array. An image has its pixel's size in place of a start.
typedef struct {
  ulong start;
  ulong bytes;
  ulong address;
} clg_Object;

// What each work-item carries along.
typedef struct {
  global uchar* counters;
  global uint* marks;
  global uchar* row;  // null unless it is sampled
  local uchar* local_spare;
 private
  uchar* private_spare;
  uint salt;
  uint stripe;
  ulong id[3];
  uint leads_group;
  uint executions[CLG_BLOCKS];
  clg_Object objects[CLG_OBJECTS + 1];  // the last stands for an unknown one
} clg_State;

typedef struct {
  ulong executions;
  ulong keys[CLG_SLOTS];
} clg_BlockSample;

typedef struct {
  ulong last_address;
  ulong keyed_addresses[CLG_SLOTS];
  long steps[CLG_SLOTS];
} clg_SiteSample;

constant uchar clg_spaces[CLG_OBJECTS + 1] = {CLG_OBJECT_SPACES};

// With -DCLG_EVERY=N, one group in N runs, and the last, where accesses out of bounds mostly are.
#ifdef CLG_EVERY
#define CLG_GROUP \
  ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))
#define CLG_LAST_GROUP (get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1)
#define CLG_SKIP_GROUPS \
  if (CLG_GROUP % CLG_EVERY != 0 && CLG_GROUP != CLG_LAST_GROUP) return;
#else
#define CLG_SKIP_GROUPS
#endif

// Declares the arrays of the program's scope, so it is defined after them.
static void clg_declare_constants(clg_State* clg);

static uint clg_hash(uint x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

// The pass at the start of a call or a loop. Each iteration adds 1, so the first CLG_SLOTS get a slot each.
static uint clg_descend(uint pass, uint place) {
  return clg_hash(pass + place * 0x9e3779b9u) * CLG_SLOTS - 1;
}

static uint clg_slot(const clg_State* clg, uint pass) {
  return (pass + clg_hash(pass / CLG_SLOTS + clg->salt)) % CLG_SLOTS;
}

static ulong clg_key(const clg_State* clg, uint pass) {
  return (ulong)(clg_hash(pass + clg->salt) | 1) << CLG_ADDRESS_BITS;
}

// Adds to a word of 64 bits, and returns whether it was zero.
static bool clg_add(global uchar* word, uint amount) {
  volatile global uint* halves = (volatile global uint*)word;
  const uint before = atomic_add(halves, amount);
  if (before + amount < before) atomic_inc(halves + 1);
  return before == 0;
}

static void clg_declare(clg_State* clg, uint object, size_t start, ulong bytes, ulong address) {
  clg->objects[object].start = start;
  clg->objects[object].bytes = bytes;
  clg->objects[object].address = address;
}

CLG_CALLED void clg_find_row(clg_State* clg, global const ulong2* chosen, ulong item) {
  for (uint place = item % CLG_CHOSEN_PLACES; chosen[place].x != 0;
       place = (place + CLG_CHOSEN_STEP) % CLG_CHOSEN_PLACES) {
    if (chosen[place].x != item) continue;
    global uchar* row = clg->counters + CLG_FIRST_ROW + (chosen[place].y & 0xffffffff) * CLG_ROW_BYTES;
    if (*row == 0) clg->row = row;  // a launch in a loop is sampled the first time
    *row = 1;
    clg->salt = chosen[place].y >> 32;
    return;
  }
}

static void clg_begin(clg_State* clg, global uchar* counters, global uint* marks, global const ulong2* chosen,
                      ulong first_item) {
  clg->counters = counters;
  clg->marks = marks;
  clg->stripe = (get_group_id(0) + 7 * get_group_id(1) + 13 * get_group_id(2)) % CLG_STRIPES;
  clg->id[0] = get_global_id(0);
  clg->id[1] = get_global_id(1);
  clg->id[2] = get_global_id(2);
  clg->leads_group = (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
  const ulong x = get_global_id(0) - get_global_offset(0);
  const ulong y = get_global_id(1) - get_global_offset(1);
  const ulong z = get_global_id(2) - get_global_offset(2);
  clg_find_row(clg, chosen, first_item + x + get_global_size(0) * (y + get_global_size(1) * z));
  clg_declare(clg, CLG_OBJECTS, 0, 0, CLG_FIRST_ARRAY + CLG_OBJECTS * CLG_ARRAY_SPACING);
  clg_declare_constants(clg);
}

static global clg_BlockSample* clg_block_sample(const clg_State* clg, uint block) {
  return (global clg_BlockSample*)(clg->row + CLG_FIRST_BLOCK_IN_ROW) + block;
}

CLG_CALLED void clg_end(const clg_State* clg) {
  global uchar* totals = clg->counters + CLG_FIRST_STRIPE + clg->stripe * CLG_STRIPE_BYTES;
  for (uint block = 0; block < CLG_BLOCKS; ++block) {
    if (clg->executions[block] == 0) continue;
    clg_add(totals + block * sizeof(ulong), clg->executions[block]);
    if (clg->row) clg_block_sample(clg, block)->executions = clg->executions[block];
  }
}

CLG_CALLED void clg_sample_block(const clg_State* clg, uint block, uint pass) {
  global ulong* kept = &clg_block_sample(clg, block)->keys[clg_slot(clg, pass)];
  if (clg_key(clg, pass) > *kept) *kept = clg_key(clg, pass);
}

static void clg_enter(clg_State* clg, uint block, uint pass) {
  ++clg->executions[block];
  if (clg->row) clg_sample_block(clg, block, pass);
}

CLG_CALLED void clg_sample_site(const clg_State* clg, uint site, uint pass, ulong address) {
  global clg_SiteSample* sample = (global clg_SiteSample*)(clg->row + CLG_FIRST_SITE_IN_ROW) + site;
  const uint slot = clg_slot(clg, pass);
  if (clg_key(clg, pass) > sample->keyed_addresses[slot]) {
    sample->keyed_addresses[slot] = clg_key(clg, pass) | address;
    sample->steps[slot] = sample->last_address == 0 ? LONG_MIN : (long)(address + 1 - sample->last_address);
  }
  sample->last_address = address + 1;
}

CLG_CALLED void clg_report_stray(const clg_State* clg, uint site, uint object, ulong offset) {
  global ulong* strays = (global ulong*)(clg->counters + CLG_FIRST_STRAYS + site * CLG_STRAYS_BYTES);
  if (!clg_add((global uchar*)strays, 1)) return;
  strays[1] = clg->id[0];
  strays[2] = clg->id[1];
  strays[3] = clg->id[2];
  strays[4] = object;
  strays[5] = offset;
  strays[6] = clg->objects[object].bytes;
}

static void clg_mark(const clg_State* clg, ulong address, uint bytes, uint use) {
  const ulong last = (address + bytes - 1) / CLG_GRANULE;
  for (ulong first = address / CLG_GRANULE; first <= last; first = (first | 31) + 1) {
    const uint bits = (~0u << (first & 31)) & (~0u >> (31 - (min(last, first | 31) & 31)));
    global uint* words = clg->marks + first / 32 * 2;
    // Looking first spares most of the atomics, and a stale word only costs one.
    if (use != CLG_WRITE && (words[0] & bits) != bits) atomic_or(words, bits);
    if (use != CLG_READ && (words[1] & bits) != bits) atomic_or(words + 1, bits);
  }
}

static bool clg_holds(const clg_Object* object, ulong start, ulong bytes) {
  return bytes <= object->bytes && start - object->start <= object->bytes - bytes;
}

CLG_CALLED uint clg_search(const clg_State* clg, uint space, ulong start, ulong bytes) {
  uint object = 0;
  while (object < CLG_OBJECTS &&
         !(clg_spaces[object] == space && clg_holds(&clg->objects[object], start, bytes)))
    ++object;
  return object;
}

// Whether the bytes lie within the object. An unknown one is looked for, but only global and local ones are
// all declared.
static bool clg_allows(const clg_State* clg, uint site, uint* object, uint space, ulong start, ulong bytes) {
  if (*object == CLG_OBJECTS) *object = clg_search(clg, space, start, bytes);
  if (clg_holds(&clg->objects[*object], start, bytes)) return true;
  if (*object == CLG_OBJECTS && space != CLG_GLOBAL && space != CLG_LOCAL) return true;
  clg_report_stray(clg, site, *object, start - clg->objects[*object].start);
  return false;
}

// Counts an access, and returns whether it may happen.
CLG_CALLED bool clg_access(const clg_State* clg, uint site, uint pass, uint object, uint space, uint use,
                           ulong start, uint bytes) {
  if (!clg_allows(clg, site, &object, space, start, bytes)) return false;
  const ulong offset = start - clg->objects[object].start;
  const ulong address =
      clg->objects[object].address + (object == CLG_OBJECTS ? offset % CLG_ARRAY_SPACING : offset);
  if (address < CLG_FIRST_ARRAY) clg_mark(clg, address, bytes, use);
  if (clg->row) clg_sample_site(clg, site, pass, address);
  return true;
}

constant uchar clg_zeros[CLG_SPARE_BYTES] __attribute__((aligned(128))) = {0};

// Each of these returns `pointer + shift` if the `bytes` from `first` bytes after that may be used, and else
// spare memory.
#define CLG_CHECK(name, qualifier, space, spare)                                                  \
  static qualifier uchar* name(const clg_State* clg, uint site, uint pass, uint object, uint use, \
                               uint first, uint bytes, size_t shift, qualifier uchar* pointer) {  \
    const bool may =                                                                              \
        clg_access(clg, site, pass, object, space, use, (size_t)pointer + shift + first, bytes);  \
    return may ? pointer + shift : spare;                                                         \
  }
CLG_CHECK(clg_global, global, CLG_GLOBAL, clg->counters + (use == CLG_READ ? 0 : CLG_SPARE_BYTES))
CLG_CHECK(clg_constant, constant, CLG_CONSTANT, clg_zeros)
CLG_CHECK(clg_local, local, CLG_LOCAL, clg->local_spare)
CLG_CHECK(clg_private, private, CLG_PRIVATE, clg->private_spare)

// For one side of an asynchronous copy, which a group makes once. Returns how many elements may be copied.
CLG_CALLED size_t clg_copy(const clg_State* clg, uint site, uint object, uint space, uint use, size_t start,
                           uint bytes, size_t stride, size_t count) {
  if (count == 0 || !clg_allows(clg, site, &object, space, start, ((count - 1) * stride + 1) * bytes))
    return 0;
  const ulong address = clg->objects[object].address + (start - clg->objects[object].start);
  if (!clg->leads_group || address >= CLG_FIRST_ARRAY) return count;
  for (size_t i = 0; i < count; ++i) clg_mark(clg, address + i * stride * bytes, bytes, use);
  return count;
}

#if CLG_HAS_IMAGES
// Counts an access to a pixel, and returns whether it lies within the image.
CLG_CALLED bool clg_pixel(const clg_State* clg, uint site, uint pass, uint object, uint use, int2 size,
                          int2 at) {
  const clg_Object* image = &clg->objects[object];
  const ulong offset = ((long)at.y * size.x + at.x) * image->start;
  if (at.x < 0 || at.y < 0 || at.x >= size.x || at.y >= size.y) {
    clg_report_stray(clg, site, object, offset);
    return false;
  }
  if (object == CLG_OBJECTS) return true;
  clg_mark(clg, image->address + offset, image->start, use);
  if (clg->row) clg_sample_site(clg, site, pass, image->address + offset);
  return true;
}

// These return the coordinates to read at. With a sampler, any are allowed.
static int2 clg_read(const clg_State* clg, uint site, uint pass, uint object, int2 size, int2 at) {
  return clg_pixel(clg, site, pass, object, CLG_READ, size, at) ? at : (int2)(0);
}

static int2 clg_sample_int(const clg_State* clg, uint site, uint pass, uint object, int2 size, int2 at) {
  clg_pixel(clg, site, pass, object, CLG_READ, size, clamp(at, (int2)(0), size - 1));
  return at;
}

static float2 clg_sample_float(const clg_State* clg, uint site, uint pass, uint object, int2 size,
                               uint is_normalized, float2 at) {
  clg_sample_int(clg, site, pass, object, size,
                 convert_int2_sat(is_normalized ? at * convert_float2(size) : at));
  return at;
}

#define CLG_WRITE_IMAGE(name, write, Pixel)                                                               \
  static void name(write_only image2d_t image, int2 at, Pixel pixel, const clg_State* clg, uint site,     \
                   uint pass, uint object) {                                                              \
    if (clg_pixel(clg, site, pass, object, CLG_WRITE, get_image_dim(image), at)) write(image, at, pixel); \
  }
CLG_WRITE_IMAGE(clg_write_imagef, write_imagef, float4)
CLG_WRITE_IMAGE(clg_write_imagei, write_imagei, int4)
CLG_WRITE_IMAGE(clg_write_imageui, write_imageui, uint4)
#endif
