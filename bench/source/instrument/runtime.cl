// Stands before an instrumented kernel. source/counters.h explains the memory that it shares with the host,
// and the capitals are defined from there. It keeps to OpenCL C 1.2 and to atomics of 32 bits.

// One copy of each of the larger functions keeps the build short.
#define CG_CALLED static __attribute__((noinline))

// A buffer, an image or an array. An image has its pixel's size in place of a start.
typedef struct {
  ulong start;
  ulong bytes;
  ulong address;
} cg_Object;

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
  uint executions[CG_BLOCKS];
  cg_Object objects[CG_OBJECTS + 1];  // the last stands for an unknown one
} cg_State;

typedef struct {
  ulong executions;
  ulong keys[CG_SLOTS];
} cg_BlockSample;

typedef struct {
  ulong last_address;
  ulong keyed_addresses[CG_SLOTS];
  long steps[CG_SLOTS];
} cg_SiteSample;

constant uchar cg_spaces[CG_OBJECTS + 1] = {CG_OBJECT_SPACES};

// Declares the arrays of the program's scope, so it is defined after them.
static void cg_declare_constants(cg_State* cg);

static uint cg_hash(uint x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

// The pass at the start of a call or a loop. Each iteration adds 1, so the first CG_SLOTS get a slot each.
static uint cg_descend(uint pass, uint place) { return cg_hash(pass + place * 0x9e3779b9u) * CG_SLOTS - 1; }

static uint cg_slot(const cg_State* cg, uint pass) {
  return (pass + cg_hash(pass / CG_SLOTS + cg->salt)) % CG_SLOTS;
}

static ulong cg_key(const cg_State* cg, uint pass) {
  return (ulong)(cg_hash(pass + cg->salt) | 1) << CG_ADDRESS_BITS;
}

// Adds to a word of 64 bits, and returns whether it was zero.
static bool cg_add(global uchar* word, uint amount) {
  volatile global uint* halves = (volatile global uint*)word;
  const uint before = atomic_add(halves, amount);
  if (before + amount < before) atomic_inc(halves + 1);
  return before == 0;
}

static void cg_declare(cg_State* cg, uint object, size_t start, ulong bytes, ulong address) {
  cg->objects[object].start = start;
  cg->objects[object].bytes = bytes;
  cg->objects[object].address = address;
}

CG_CALLED void cg_find_row(cg_State* cg, global const ulong2* chosen, ulong item) {
  for (uint place = item % CG_CHOSEN_PLACES; chosen[place].x != 0;
       place = (place + CG_CHOSEN_STEP) % CG_CHOSEN_PLACES) {
    if (chosen[place].x != item) continue;
    global uchar* row = cg->counters + CG_FIRST_ROW + (chosen[place].y & 0xffffffff) * CG_ROW_BYTES;
    if (*row == 0) cg->row = row;  // a launch in a loop is sampled the first time
    *row = 1;
    cg->salt = chosen[place].y >> 32;
    return;
  }
}

static void cg_begin(cg_State* cg, global uchar* counters, global uint* marks, global const ulong2* chosen,
                     ulong first_item) {
  cg->counters = counters;
  cg->marks = marks;
  cg->stripe = (get_group_id(0) + 7 * get_group_id(1) + 13 * get_group_id(2)) % CG_STRIPES;
  cg->id[0] = get_global_id(0);
  cg->id[1] = get_global_id(1);
  cg->id[2] = get_global_id(2);
  cg->leads_group = (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
  const ulong x = get_global_id(0) - get_global_offset(0);
  const ulong y = get_global_id(1) - get_global_offset(1);
  const ulong z = get_global_id(2) - get_global_offset(2);
  cg_find_row(cg, chosen, first_item + x + get_global_size(0) * (y + get_global_size(1) * z));
  cg_declare(cg, CG_OBJECTS, 0, 0, CG_FIRST_ARRAY + CG_OBJECTS * CG_ARRAY_SPACING);
  cg_declare_constants(cg);
}

static global cg_BlockSample* cg_block_sample(const cg_State* cg, uint block) {
  return (global cg_BlockSample*)(cg->row + CG_FIRST_BLOCK_IN_ROW) + block;
}

CG_CALLED void cg_end(const cg_State* cg) {
  global uchar* totals = cg->counters + CG_FIRST_STRIPE + cg->stripe * CG_STRIPE_BYTES;
  for (uint block = 0; block < CG_BLOCKS; ++block) {
    if (cg->executions[block] == 0) continue;
    cg_add(totals + block * sizeof(ulong), cg->executions[block]);
    if (cg->row) cg_block_sample(cg, block)->executions = cg->executions[block];
  }
}

CG_CALLED void cg_sample_block(const cg_State* cg, uint block, uint pass) {
  global ulong* kept = &cg_block_sample(cg, block)->keys[cg_slot(cg, pass)];
  if (cg_key(cg, pass) > *kept) *kept = cg_key(cg, pass);
}

static void cg_enter(cg_State* cg, uint block, uint pass) {
  ++cg->executions[block];
  if (cg->row) cg_sample_block(cg, block, pass);
}

CG_CALLED void cg_sample_site(const cg_State* cg, uint site, uint pass, ulong address) {
  global cg_SiteSample* sample = (global cg_SiteSample*)(cg->row + CG_FIRST_SITE_IN_ROW) + site;
  const uint slot = cg_slot(cg, pass);
  if (cg_key(cg, pass) > sample->keyed_addresses[slot]) {
    sample->keyed_addresses[slot] = cg_key(cg, pass) | address;
    sample->steps[slot] = sample->last_address == 0 ? LONG_MIN : (long)(address + 1 - sample->last_address);
  }
  sample->last_address = address + 1;
}

CG_CALLED void cg_report_stray(const cg_State* cg, uint site, uint object, ulong offset) {
  global ulong* strays = (global ulong*)(cg->counters + CG_FIRST_STRAYS + site * CG_STRAYS_BYTES);
  if (!cg_add((global uchar*)strays, 1)) return;
  strays[1] = cg->id[0];
  strays[2] = cg->id[1];
  strays[3] = cg->id[2];
  strays[4] = object;
  strays[5] = offset;
  strays[6] = cg->objects[object].bytes;
}

static void cg_mark(const cg_State* cg, ulong address, uint bytes, uint use) {
  const ulong last = (address + bytes - 1) / CG_GRANULE;
  for (ulong first = address / CG_GRANULE; first <= last; first = (first | 31) + 1) {
    const uint bits = (~0u << (first & 31)) & (~0u >> (31 - (min(last, first | 31) & 31)));
    global uint* words = cg->marks + first / 32 * 2;
    // Looking first spares most of the atomics, and a stale word only costs one.
    if (use != CG_WRITE && (words[0] & bits) != bits) atomic_or(words, bits);
    if (use != CG_READ && (words[1] & bits) != bits) atomic_or(words + 1, bits);
  }
}

static bool cg_holds(const cg_Object* object, ulong start, ulong bytes) {
  return bytes <= object->bytes && start - object->start <= object->bytes - bytes;
}

CG_CALLED uint cg_search(const cg_State* cg, uint space, ulong start, ulong bytes) {
  uint object = 0;
  while (object < CG_OBJECTS && !(cg_spaces[object] == space && cg_holds(&cg->objects[object], start, bytes)))
    ++object;
  return object;
}

// Whether the bytes lie within the object. An unknown one is looked for, but only global and local ones are
// all declared.
static bool cg_allows(const cg_State* cg, uint site, uint* object, uint space, ulong start, ulong bytes) {
  if (*object == CG_OBJECTS) *object = cg_search(cg, space, start, bytes);
  if (cg_holds(&cg->objects[*object], start, bytes)) return true;
  if (*object == CG_OBJECTS && space != CG_GLOBAL && space != CG_LOCAL) return true;
  cg_report_stray(cg, site, *object, start - cg->objects[*object].start);
  return false;
}

// Counts an access, and returns whether it may happen.
CG_CALLED bool cg_access(const cg_State* cg, uint site, uint pass, uint object, uint space, uint use,
                         ulong start, uint bytes) {
  if (!cg_allows(cg, site, &object, space, start, bytes)) return false;
  const ulong offset = start - cg->objects[object].start;
  const ulong address =
      cg->objects[object].address + (object == CG_OBJECTS ? offset % CG_ARRAY_SPACING : offset);
  if (address < CG_FIRST_ARRAY) cg_mark(cg, address, bytes, use);
  if (cg->row) cg_sample_site(cg, site, pass, address);
  return true;
}

constant uchar cg_zeros[CG_SPARE_BYTES] __attribute__((aligned(128))) = {0};

// Each of these returns `pointer + shift` if the `bytes` from `first` bytes after that may be used, and else
// spare memory.
#define CG_CHECK(name, qualifier, space, spare)                                                             \
  static qualifier uchar* name(const cg_State* cg, uint site, uint pass, uint object, uint use, uint first, \
                               uint bytes, size_t shift, qualifier uchar* pointer) {                        \
    const bool may = cg_access(cg, site, pass, object, space, use, (size_t)pointer + shift + first, bytes); \
    return may ? pointer + shift : spare;                                                                   \
  }
CG_CHECK(cg_global, global, CG_GLOBAL, cg->counters + (use == CG_READ ? 0 : CG_SPARE_BYTES))
CG_CHECK(cg_constant, constant, CG_CONSTANT, cg_zeros)
CG_CHECK(cg_local, local, CG_LOCAL, cg->local_spare)
CG_CHECK(cg_private, private, CG_PRIVATE, cg->private_spare)

// For one side of an asynchronous copy, which a group makes once. Returns how many elements may be copied.
CG_CALLED size_t cg_copy(const cg_State* cg, uint site, uint object, uint space, uint use, size_t start,
                         uint bytes, size_t stride, size_t count) {
  if (count == 0 || !cg_allows(cg, site, &object, space, start, ((count - 1) * stride + 1) * bytes)) return 0;
  const ulong address = cg->objects[object].address + (start - cg->objects[object].start);
  if (!cg->leads_group || address >= CG_FIRST_ARRAY) return count;
  for (size_t i = 0; i < count; ++i) cg_mark(cg, address + i * stride * bytes, bytes, use);
  return count;
}

#if CG_HAS_IMAGES
// Counts an access to a pixel, and returns whether it lies within the image.
CG_CALLED bool cg_pixel(const cg_State* cg, uint site, uint pass, uint object, uint use, int2 size, int2 at) {
  const cg_Object* image = &cg->objects[object];
  const ulong offset = ((long)at.y * size.x + at.x) * image->start;
  if (at.x < 0 || at.y < 0 || at.x >= size.x || at.y >= size.y) {
    cg_report_stray(cg, site, object, offset);
    return false;
  }
  if (object == CG_OBJECTS) return true;
  cg_mark(cg, image->address + offset, image->start, use);
  if (cg->row) cg_sample_site(cg, site, pass, image->address + offset);
  return true;
}

// These return the coordinates to read at. With a sampler, any are allowed.
static int2 cg_read(const cg_State* cg, uint site, uint pass, uint object, int2 size, int2 at) {
  return cg_pixel(cg, site, pass, object, CG_READ, size, at) ? at : (int2)(0);
}

static int2 cg_sample_int(const cg_State* cg, uint site, uint pass, uint object, int2 size, int2 at) {
  cg_pixel(cg, site, pass, object, CG_READ, size, clamp(at, (int2)(0), size - 1));
  return at;
}

static float2 cg_sample_float(const cg_State* cg, uint site, uint pass, uint object, int2 size,
                              uint is_normalized, float2 at) {
  cg_sample_int(cg, site, pass, object, size,
                convert_int2_sat(is_normalized ? at * convert_float2(size) : at));
  return at;
}

#define CG_WRITE_IMAGE(name, write, Pixel)                                                             \
  static void name(write_only image2d_t image, int2 at, Pixel pixel, const cg_State* cg, uint site,    \
                   uint pass, uint object) {                                                           \
    if (cg_pixel(cg, site, pass, object, CG_WRITE, get_image_dim(image), at)) write(image, at, pixel); \
  }
CG_WRITE_IMAGE(cg_write_imagef, write_imagef, float4)
CG_WRITE_IMAGE(cg_write_imagei, write_imagei, int4)
CG_WRITE_IMAGE(cg_write_imageui, write_imageui, uint4)
#endif
