// OpenCL C's built-in functions.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

bool near(float a, float b) { return fabs(a - b) < 1e-5f; }

kernel void floats(global char* failed) {
    float4 v = (float4)(1, -2, 2, 4);
    CHECK(dot(v, v) == 25 && length(v) == 5 && near(normalize(v).w, 0.8f) && distance(v.xy, (float2)(4, 2)) == 5);
    CHECK(cross((float3)(1, 0, 0), (float3)(0, 1, 0)).z == 1 && cross(v, v.yzxw).w == 0 && cross(v, v.yzxw).x == -6);
    CHECK(clamp(v, 0.f, 3.f).y == 0 && clamp(v, 0.f, 3.f).w == 3 && fmax(v, 1.5f).x == 1.5f && mad(v, v, v).w == 20);
    CHECK(mix(2.f, 4.f, 0.25f) == 2.5f && step(2.f, v).z == 1 && step(2.f, v).x == 0 && smoothstep(0.f, 2.f, 0.5f) == 0.15625f);
    CHECK(sign(v).y == -1 && sign(0.f) == 0 && near(degrees(M_PI_F), 180) && near(radians(90.f), M_PI_2_F));
    CHECK(near(pown(v, (int4)2).y, 4) && near(rootn(-8.f, 3), -2) && ldexp(v, 2).y == -8 && near(atanpi(1.f), 0.25f));
    CHECK(maxmag(-3.f, 2.f) == -3 && minmag(-3.f, 2.f) == 2 && fdim(v, (float4)1).w == 3 && ilogb(v).w == 2);
    float4 whole;
    int4 exponent;
    int quotient;
    CHECK(fract(v * 0.375f, &whole).y == 0.25f && whole.y == -1 && frexp(v, &exponent).w == 0.5f && exponent.w == 3);
    CHECK(remquo(7.f, 2.f, &quotient) == -1 && quotient == 4 && native_recip(4.f) == 0.25f);
    CHECK(isnan(NAN) == 1 && isnan((float2)(NAN, 0)).x == -1 && isless(v, (float4)0).y == -1 && signbit(v).y == -1);
    CHECK(any(v > 3) && !all(v > 0) && !any(1) && select(1, 2, 1) == 2 && select((int2)1, (int2)2, (int2)(1, -1)).x == 1);
    CHECK(bitselect(0xf0, 0x0f, 0x3c) == 0xcc && shuffle(v, (uint2)(3, 1)).x == 4 && shuffle2(v, -v, (uint2)(7, 0)).x == -4);
    CHECK(vec_step(float3) == 4 && vec_step(v) == 4 && sizeof(sqrt((half)4)) == 2);
    DONE;
}

kernel void integers(global char* failed) {
    CHECK(abs(INT_MIN) == 0x80000000u && abs_diff(INT_MIN, INT_MAX) == UINT_MAX && abs((char2)(-128, 1)).x == 128);
    CHECK(add_sat((uchar)200, (uchar)100) == 255 && add_sat(INT_MIN, -1) == INT_MIN && sub_sat((short2)(-32768), (short2)1).x == -32768);
    CHECK(hadd(UINT_MAX, UINT_MAX) == UINT_MAX && rhadd(-1, -2) == -1 && mul_hi(1u << 31, 4u) == 2 && mad_hi(-1, 1, 5) == 4);
    CHECK(mad_sat(1 << 16, 1 << 15, -1) == INT_MAX && mad_sat(1 << 16, 1 << 15, -2) == INT_MAX - 1 && mad_sat(-3, 4, 2) == -10);
    CHECK(mad_sat(UINT_MAX, 1u, 1u) == UINT_MAX && mad_sat(INT_MIN, 2, 0) == INT_MIN);
    CHECK(mul24(-2, 3) == -6 && mad24(2u, 3u, 4u) == 10 && clz((uchar)1) == 7 && popcount((int2)(7, -1)).y == 32);
    CHECK(rotate(0x80000001u, 1u) == 3 && rotate((uchar2)129, (uchar2)(9, 0)).x == 3 && rotate(-2, 31) == INT_MAX);
    CHECK(upsample((char)-1, (uchar)2) == -254 && upsample((uint2)1, (uint2)2).y == 0x100000002);
    DONE;
}

kernel void conversions(global char* failed) {
    CHECK(convert_int(-2.7f) == -2 && convert_int_rte(2.5f) == 2 && convert_int_rtp(2.1f) == 3 && convert_int2_rtn((float2)-2.1f).y == -3);
    CHECK(convert_uchar_sat(300) == 255 && convert_uchar_sat(-1) == 0 && convert_char_sat(200u) == 127 && convert_char_sat(-200) == -128);
    CHECK(convert_uint_sat(-1l) == 0 && convert_int_sat(UINT_MAX) == INT_MAX && convert_long_sat(-5) == -5 && convert_uchar(300) == 44);
    CHECK(convert_uchar4_sat_rte((float4)(300, -1, 1.5f, 0)).x == 255 && convert_uchar4_sat_rte((float4)1.5f).z == 2);
    CHECK(as_int(1.f) == 0x3f800000 && as_uchar4(0x11223344).x == 0x44 && as_ulong((uint2)(1, 2)) == 0x200000001);
    CHECK(as_half((ushort)0x3c00) == 1);
    float eight[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    ushort halves[8];
    vstore3((float3)(-1, -2, -3), 0, eight);
    CHECK(vload3(1, eight).x == 3 && vload4(1, eight).w == 7 && eight[2] == -3);
    vstore_half4(vload4(1, eight), 1, (half*)halves);
    vstore_half(1.f, 0, (half*)halves);
    CHECK(halves[0] == 0x3c00 && vload_half(5, (half*)halves) == 5 && vloada_half3(1, (half*)halves).z == 6);
    DONE;
}

kernel void groups(global char* failed) {
    int id = get_local_id(0), lane = get_sub_group_local_id(), size = get_sub_group_size();
    CHECK(get_global_id(0) == id && get_local_size(0) == 128 && get_local_size(id % 2) == (id % 2 ? 1 : 128));
    CHECK(get_local_id(7) == 0 && get_num_groups(7) == 1 && get_sub_group_id() == id / size && get_num_sub_groups() == 128 / size);
    CHECK(sub_group_reduce_add(2) == 2 * size && sub_group_scan_exclusive_add(1) == lane && sub_group_broadcast(lane, 3) == 3);
    CHECK(sub_group_scan_inclusive_min(-lane) == -lane && sub_group_any(lane == 1) && !sub_group_all(lane));
    CHECK(work_group_reduce_max(id) == 127 && work_group_scan_inclusive_add(1) == id + 1);
    CHECK(work_group_scan_exclusive_max(id) == (id ? id - 1 : INT_MIN));
    CHECK(work_group_broadcast(id, 70) == 70 && work_group_any(id == 99) && !work_group_all(id != 99));
    local int count;
    local atomic_int turns;
    if (id == 0) count = 0, atomic_init(&turns, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count), atom_add(&count, 2);
    atomic_fetch_add_explicit(&turns, 1, memory_order_relaxed, memory_scope_work_group);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(count == 384 && atomic_load(&turns) == 128);
    DONE;
}
