<?xml version="1.0" encoding="utf-8"?>
<DataProfile xmlns="http://schemas.microsoft.com/sqlserver/2008/DataDebugger/">
  <DataProfileInput>
    <Requests>
      <ColumnNullRatioProfileRequest ID="NullRatioReq">
        <Table Schema="dbo" Table="orders" />
        <Column IsWildCard="false" ColumnName="total" />
      </ColumnNullRatioProfileRequest>
      <ColumnValueDistributionProfileRequest ID="ValueDistReq">
        <Table Schema="dbo" Table="orders" />
        <Column IsWildCard="false" ColumnName="status" />
        <Option>AllValues</Option>
      </ColumnValueDistributionProfileRequest>
      <CandidateKeyProfileRequest ID="KeyReq">
        <Table Schema="dbo" Table="orders" />
        <KeyColumns>
          <Column IsWildCard="false" ColumnName="order_id" />
        </KeyColumns>
      </CandidateKeyProfileRequest>
    </Requests>
  </DataProfileInput>
</DataProfile>
