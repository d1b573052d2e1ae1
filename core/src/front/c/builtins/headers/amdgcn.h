// AMD's built-in functions and its device library, and the exchanges between lanes that every language builds on.

//: __{thread_id,group_id,group_size,group_count}
__extended_vector<unsigned, 3> $0() __op("$1");
//: __builtin_amdgcn_workitem_id_{x,y,z} __nvvm_read_ptx_sreg_tid_{x,y,z}
unsigned $0() __op("thread_id $1");
//: __builtin_amdgcn_workgroup_id_{x,y,z} __nvvm_read_ptx_sreg_ctaid_{x,y,z}
unsigned $0() __op("group_id $1");
//: __builtin_amdgcn_workgroup_size_{x,y,z} __nvvm_read_ptx_sreg_ntid_{x,y,z}
unsigned $0() __op("group_size $1");
//: __nvvm_read_ptx_sreg_nctaid_{x,y,z}
unsigned $0() __op("group_count $1");
//: __builtin_amdgcn_grid_size_{x,y,z}
unsigned $0() { return __group_count().$1 * __group_size().$1; }
//: __ockl_get_{@work_item}
size_t $0(unsigned) __op("$1");
//: __thread_rank __group_threads
unsigned __thread_rank() {
    return __thread_id().x + __group_size().x * (__thread_id().y + __group_size().y * __thread_id().z);
}
unsigned __group_threads() { return __group_size().x * __group_size().y * __group_size().z; }
//: __builtin_amdgcn_wavefrontsize
constexpr unsigned $0() { return __WAVE_SIZE__; }
//: __builtin_amdgcn_kernarg_segment_ptr
const __attribute__((address_space(4))) void* $0() __op("arguments");
//: __builtin_amdgcn_{dispatch,implicitarg,queue}_ptr
const __attribute__((address_space(4))) void* $0() __op("pure");
//: __builtin_amdgcn_is_{shared,private}
bool $0(const void*) __op("pure");
//: __builtin_amdgcn_s_mem{,real}time __builtin_amdgcn_s_getpc __ockl_{cyclectr,steadyctr}_u64
unsigned long $0() __op("volatile");
//: __builtin_amdgcn_s_getreg
unsigned $0(int) __op("volatile");
//: __builtin_amdgcn_{s_setreg,s_sendmsg,s_sethalt,endpgm}
void $0(...) __op("volatile");

//: __builtin_amdgcn_{sched_barrier,s_setprio,s_sleep,s_nop}
void $0(int) __op("sched_barrier");
//: __builtin_amdgcn_{sched_group_barrier,iglp_opt}
void $0(...) __op("nothing");
//: __builtin_amdgcn_s_barrier{,_wait} __barrier
void $0(...) __op("barrier");
//: __builtin_amdgcn_{fence,wave_barrier,s_waitcnt,s_barrier_signal,s_dcache_inv,buffer_wbinvl1}
void $0(...) __op("fence");

//: __builtin_amdgcn_{rcp,exp2,sqrt}{,f}
__real_$2 $0(__real_$2) __op("$1 quick");
//: __builtin_amdgcn_rsq{,f}
__real_$1 $0(__real_$1) __op("rsqrt quick");
//: __builtin_amdgcn_{rcp,sqrt}h
_Float16 $0(_Float16) __op("$1 quick");
//: __builtin_amdgcn_logf
float $0(float) __op("log2 quick");
//: __builtin_amdgcn_{sin,cos}f
// The argument is in whole turns.
float __turn_$1(float) __op("$1 quick");
float $0(float turns) { return __turn_$1(turns * float(2 * M_PI)); }
//: __builtin_amdgcn_fract{,f}
__real_$1 $0(__real_$1 x) { return __fraction(x); }
//: __fraction
template <class T> T $0(T x) { return x != x ? x : __op_min(x - __op_floor(x), __any_nextafter(T(1), T(0))); }
//: __builtin_amdgcn_ldexp{,f}
__real_$1 $0(__real_$1, int) __op("ldexp");
//: __builtin_amdgcn_{frexp_mant,frexp_exp}{,f}
void $0(__real_$2) __op("$1");
//: __builtin_amdgcn_fmed3{f,h}
template <class T> T $0(T a, __exactly<T> b, __exactly<T> c) {
    return __op_max(__op_min(a, b), __op_min(__op_max(a, b), c));
}
//: __builtin_amdgcn_class{,f,h}
bool $0(auto, int) __op("pure");
//: __builtin_amdgcn_{div_fixup,div_fmas}{,f} __builtin_amdgcn_{cubeid,cubesc,cubetc,cubema}
template <class T> T $0(T, ...) __op("pure");
//: __builtin_amdgcn_cvt_pkrtz
__extended_vector<_Float16, 2> $0(float, float) __op("pure");
//: __builtin_amdgcn_cvt_{pknorm,pk}_i16
__extended_vector<short, 2> $0(auto, auto) __op("pure");
//: __builtin_amdgcn_cvt_{pknorm,pk}_u16
__extended_vector<unsigned short, 2> $0(auto, auto) __op("pure");
//: __builtin_amdgcn_cvt_f32_{fp8,bf8}
float $0(int, int) __op("pure");
//: __builtin_amdgcn_cvt_pk_f32_{fp8,bf8}
__extended_vector<float, 2> $0(int, bool) __op("pure");
//: __builtin_amdgcn_cvt_{pk,sr}_{fp8,bf8}_f32 __builtin_amdgcn_cvt_pk_u8_f32
int $0(float, ...) __op("pure");
//: __builtin_amdgcn_fdot2{,_f32_bf16} __ockl_fdot2
float $0(auto, auto, float, bool) __op("pure");
//: __builtin_amdgcn_sdot{2,4,8} __ockl_sdot{2,4,8}
int $0(auto, auto, int, bool) __op("pure");
//: __builtin_amdgcn_udot{2,4,8} __ockl_udot{2,4,8}
unsigned $0(auto, auto, unsigned, bool) __op("pure");
//: __builtin_amdgcn_sudot{4,8}
int $0(bool, int, bool, int, int, bool) __op("pure");
//: __builtin_amdgcn_{sad_u8,sad_hi_u8,sad_u16,msad_u8,lerp}
unsigned $0(unsigned, unsigned, unsigned) __op("pure");
//: __builtin_amdgcn_ubfe __ockl_bfe_u32
unsigned $0(unsigned bits, unsigned first, unsigned count) { return __field(bits, first, count); }
//: __builtin_amdgcn_sbfe __ockl_bfe_i32
int $0(int bits, unsigned first, unsigned count) { return __field(bits, first, count); }
//: __builtin_amdgcn_alignbit __ockl_bitalign_u32
unsigned $0(unsigned high, unsigned low, unsigned count) { return low >> (count & 31) | high << 1 << (~count & 31); }
//: __builtin_amdgcn_alignbyte __ockl_bytealign_u32
unsigned $0(unsigned high, unsigned low, unsigned count) { return __builtin_amdgcn_alignbit(high, low, 8 * count); }
//: __builtin_amdgcn_perm
// 0 to 7 pick a byte, 8 to 11 the sign of an odd byte, 12 gives zero and the rest give ones.
unsigned __picked_byte(unsigned high, unsigned low, unsigned pick) {
    unsigned sign = -((pick & 2 ? high : low) >> (pick & 1 ? 31 : 15) & 1);
    return 255 & (pick < 8 ? (pick & 4 ? high : low) >> 8 * (pick & 3) : pick < 12 ? sign : -(pick > 12));
}
unsigned $0(unsigned high, unsigned low, unsigned picks) {
    return __picked_byte(high, low, picks & 255) | __picked_byte(high, low, picks >> 8 & 255) << 8
         | __picked_byte(high, low, picks >> 16 & 255) << 16 | __picked_byte(high, low, picks >> 24) << 24;
}
//: __ockl_{popcount,clz,ctz}_u{32,64}
__UINT$2 $0(__UINT$2) __op("$1");
//: __ockl_{mul_hi,mul24}_{i,u}32
typedef int __word_i; typedef unsigned __word_u;
__word_$2 __ockl_mul_hi_$232(__word_$2, __word_$2) __op("mul_high");
__word_$2 __ockl_mul24_$232(__word_$2 a, __word_$2 b) { return __product_24(a, b); }

//: __lane_id __ockl_lane_u32 __nvvm_read_ptx_sreg_laneid
unsigned $0() __op("lane_id");
//: __shuffle
template <class T> T __shuffle(T, int) __op("shuffle");
//: __wave_ballot __builtin_amdgcn_ballot_w64
unsigned long $0(bool) __op("ballot");
//: __builtin_amdgcn_ballot_w32
unsigned $0(bool holds) { return __wave_ballot(holds); }
//: __builtin_amdgcn_read_exec{,_lo,_hi}
unsigned long __builtin_amdgcn_read_exec() { return __wave_ballot(true); }
unsigned __builtin_amdgcn_read_exec_lo() { return __wave_ballot(true); }
unsigned __builtin_amdgcn_read_exec_hi() { return __wave_ballot(true) >> 32; }
//: __builtin_amdgcn_{uicmp,sicmp,fcmp}{,l,f}
unsigned long $0(auto, auto, int) __op("for_the_wave");
//: __builtin_amdgcn_readfirstlane
template <class T> T $0(T) __op("read_first_lane");
//: __builtin_amdgcn_readlane
template <class T> T $0(T, int) __op("read_lane");
//: __builtin_amdgcn_writelane
int $0(int value, unsigned lane, int old) { return __lane_id() == lane ? __builtin_amdgcn_readfirstlane(value) : old; }
//: __builtin_amdgcn_ds_bpermute __hip_ds_bpermute
int $0(int address, int value) { return __shuffle(value, address >> 2); }
//: __builtin_amdgcn_ds_{permute,swizzle} __hip_ds_{permute,swizzle}
int $0(int, int) __op("across_lanes");
//: __builtin_amdgcn_{mov_dpp,mov_dpp8,update_dpp,permlane16,permlanex16,permlane64} __hip_move_dpp
template <class T> T $0(T, ...) __op("across_lanes");
//: __lanes_below
unsigned long $0() { return (1ul << __lane_id()) - 1; }
//: __builtin_amdgcn_mbcnt_{lo,hi}
unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned base) {
    return base + __op_popcount(mask & unsigned(__lanes_below()));
}
unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
    return base + __op_popcount(mask & unsigned(__lanes_below() >> 32));
}
//: __ockl_activelane_u32
unsigned $0() { return __op_popcount(__wave_ballot(true) & __lanes_below()); }
//: __ockl_wfany_i32
bool $0(int holds) { return __wave_ballot(holds) != 0; }
//: __ockl_wfall_i32
bool $0(int holds) { return __wave_ballot(!holds) == 0; }

//: __wave_reduce_{add,min,max,and,or,xor}
// Lanes that are switched off take no part.
template <class T> T $0(T value, unsigned long members = -1) {
    members &= __wave_ballot(true);
    T all = __builtin_amdgcn_readlane(value, __op_ctz(members));
    while (members &= members - 1) all = __op_$1(all, __builtin_amdgcn_readlane(value, __op_ctz(members)));
    return all;
}
//: __wave_scan_{add,min,max,and,or,xor}
// Inclusive, over a run of active lanes that starts at the first.
template <class T> T $0(T value) {
#pragma unroll
    for (unsigned distance = 1; distance < __WAVE_SIZE__; distance *= 2) {
        T below = __shuffle(value, __lane_id() - distance);
        value = __lane_id() < distance ? value : __op_$1(below, value);
    }
    return value;
}
//: __ockl_wfred_{add,min,max}_{i32,u32,i64,u64,f16,f32,f64} __ockl_wfred_{and,or,xor}_{i32,u32,i64,u64}
auto $0(auto value) { return __wave_reduce_$1(value); }
//: __builtin_amdgcn_wave_reduce_{add,min,max}_{i32,u32} __builtin_amdgcn_wave_reduce_{and,or,xor}_b32
auto $0(auto value, int) { return __wave_reduce_$1(value); }
//: __wave_cell
// LDS for one value from each wave, of the size that AMD's library takes.
template <class T> T* $0(unsigned wave) { return (T*)(__wave_cells() + wave); }
unsigned long* __wave_cells() { __attribute__((shared)) unsigned long __scratch_lds[32]; return __scratch_lds; }
//: __group_fold_{add,min,max,and,or}
// Combines `own`, which each wave gives, over the first `waves` of the workgroup; over the first if that is none.
template <class T> T $0(T own, unsigned waves) {
    if (__lane_id() == 0) *__wave_cell<T>(__thread_rank() / __WAVE_SIZE__) = own;
    __barrier();
    T all = *__wave_cell<T>(0);
#pragma unroll 1
    for (unsigned wave = 1; wave < waves; wave++) all = __op_$1(all, *__wave_cell<T>(wave));
    __barrier();
    return all;
}
//: __group_waves
unsigned $0() { return (__group_threads() + __WAVE_SIZE__ - 1) / __WAVE_SIZE__; }
//: __ockl_wgred_{add,and,or}_i32
int $0(int value) { return __group_fold_$1(__wave_reduce_$1(value), __group_waves()); }

//: __builtin_amdgcn_atomic_inc{32,64}
auto $0(auto* address, __UINT$1 last, ...) { return __relaxed_increment(address, last); }
//: __builtin_amdgcn_atomic_dec{32,64}
auto $0(auto* address, __UINT$1 last, ...) { return __relaxed_decrement(address, last); }
//: __builtin_amdgcn_{global,flat,ds}_atomic_f{add,min,max}_{f32,f64,v2f16} __builtin_amdgcn_{ds}_f{add,min,max}f
template <class T> __exactly<T> $0(T*, __exactly<T>, ...) __op("atomic_$2");
//: __builtin_amdgcn_global_load_lds
// Each lane's bytes land a dword, or their own size if that is more, after those of the lane before.
void $0(const void* from, void* to, unsigned bytes, int offset, int) {
    char* own = (char*)__builtin_amdgcn_readfirstlane(to) + __lane_id() * __op_max(bytes, 4u);
    __builtin_memcpy(own + offset, (const char*)from + offset, bytes);
}
//: __amdgpu_buffer_rsrc_t
typedef __extended_vector<int, 4> $0;
//: __builtin_amdgcn_make_buffer_rsrc
__amdgpu_buffer_rsrc_t $0(const void* base, unsigned short stride, int bytes, int flags) {
    return {int(long(base)), int(long(base) >> 32 & 0xffff) | stride << 16, bytes, flags};
}
//: __dwords_{8,16,32,64,96,128}
typedef __UINT8 __dwords_8; typedef __UINT16 __dwords_16; typedef unsigned __dwords_32;
using __dwords_64 = __extended_vector<unsigned, 2>; using __dwords_96 = __extended_vector<unsigned, 3>;
using __dwords_128 = __extended_vector<unsigned, 4>;
//: __builtin_amdgcn_raw_buffer_load_b{8,16,32,64,96,128}
__dwords_$1 $0(__amdgpu_buffer_rsrc_t, int, int, int) __op("reads");
//: __builtin_amdgcn_raw_buffer_store_b{8,16,32,64,96,128}
void $0(__dwords_$1, __amdgpu_buffer_rsrc_t, int, int, int) __op("writes");

//: __builtin_amdgcn_{mfma,smfmac,wmma,swmmac}_{*}
void $0(...) __op("matrix");
